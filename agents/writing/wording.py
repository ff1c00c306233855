"""The report's headings and fixed wording, in its language."""

from contextlib import suppress

from pydantic import BaseModel

from formats.labels import has_labels, labels_for
from llm.client import Models
from models.errors import CapReachedError, ModelCallError
from models.prompt import Prompt
from utils import load_prompt


class Translation(BaseModel):
    texts: list[str]


async def translate_wording(
    models: Models, language: str, headings: list[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The English `headings` translated, and `Report.labels`. A model does what we don't ship."""
    english, shipped = labels_for("en"), labels_for(language)
    if language.split("-")[0] == "en":
        return {}, {}
    known = {text: shipped[key] for key, text in english.items()} if has_labels(language) else {}
    missing = [text for text in dict.fromkeys([*headings, *english.values()]) if text not in known]

    def check(reply: Translation) -> None:
        if len(reply.texts) != len(missing):
            raise ValueError(f"Return exactly {len(missing)} texts.")

    if missing:
        request = f"Language: {language}\n{Translation(texts=missing).model_dump_json()}"
        prompt = Prompt(instructions=load_prompt("translation"), request=request)
        with suppress(ModelCallError, CapReachedError):  # English headings beat no report
            reply = await models.ask(
                "writer", prompt, Translation, reply_tokens=len(request), check=check
            )
            known |= zip(missing, reply.texts, strict=True)
    labels = {
        key: known[text] for key, text in english.items() if text in missing and text in known
    }
    return known, labels
