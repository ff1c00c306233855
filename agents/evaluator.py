"""The model as evaluator."""

from agents.material import heading_of, in_turn, points_to_cover, quote_finding
from llm.client import Models
from models.plan import EvaluationResult
from models.prompt import Prompt
from models.state import AgentState
from utils import load_prompt

MOST_GAPS = 8


async def evaluate(models: Models, state: AgentState) -> EvaluationResult:
    request = "\n".join([heading_of(state), *points_to_cover(state)])
    answered = {task.name for task in state.tasks if task.output}
    if empty := [task.name for task in state.tasks if task.name not in answered]:
        request += f"\nNothing was found for: {'; '.join(empty)}"
    prompt = Prompt(
        instructions=load_prompt("evaluation_agent"),
        material=[quote_finding(finding, state.evidence) for finding in in_turn(state)],
        request=request,
    )
    verdict = await models.ask("evaluator", prompt, EvaluationResult, reply_tokens=900)
    verdict.gaps = [gap for gap in verdict.gaps if gap.strip()][:MOST_GAPS]
    return verdict
