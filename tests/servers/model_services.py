"""Hosted model services, each with the habits that its docs and its users describe."""

import json
import re
import threading
import time

from tests.servers.loopback import Response, Server
from tests.servers.model import API_KEY, Call, ModelServer, count_tokens
from tests.servers.model_faults import refusal

EVENTS = {"Content-Type": "text/event-stream"}
OUTPUT_LIMIT = (
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens."
)


def stream_of(*chunks):
    return Response("".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks), headers=EVENTS)


class OpenRouter(ModelServer):
    """A model thinks for `thinking` tokens before it answers. `thought` says which calls did."""

    def __init__(self, reply, *, thinking=0, **options):
        super().__init__(self._route, **options)
        self._answer, self._thinking, self.thought = reply, thinking, []

    @property
    def variables(self):
        return {"OPENROUTER_BASE_URL": f"{self.url}/api/v1", "OPENROUTER_API_KEY": API_KEY}

    def _route(self, call):
        bound = re.search(r'"(maxItems|minimum|maximum)"', json.dumps(call.enforced))
        if bound and "claude" in call.body["model"]:
            return self.provider_error(f"property '{bound[1]}' is not supported")
        if call.limit < self._thinking:
            thought = {"choices": [{"index": 0, "delta": {"role": "assistant", "reasoning": "Hm"}}]}
            return stream_of(thought, {"error": {"code": 400, "message": "Token limit reached"}})
        self.thought.append("reasoning" in call.body and "tool_choice" not in call.body)
        return self._answer(call)

    @staticmethod
    def provider_error(message):
        metadata = {"raw": json.dumps({"message": message}), "provider_name": "Anthropic"}
        error = {"code": 400, "message": "Provider returned error", "metadata": metadata}
        return Response({"error": error}, 400)


class Azure(ModelServer):
    """It has one deployment, "mine", by the dated routes and by the v1 route."""

    @property
    def variables(self):
        return {"AZURE_OPENAI_ENDPOINT": f"{self.url}/", "AZURE_OPENAI_API_KEY": API_KEY}

    def respond(self, request):
        call = Call(request, request.json)
        if request.headers.get("api-key") != API_KEY:
            return refusal(call, 401, "Access denied due to invalid subscription key.")
        if "api-version" in request.query:
            is_known = request.path == "/openai/deployments/mine/chat/completions"
        else:
            is_known = (request.path, call.body["model"]) == ("/openai/v1/chat/completions", "mine")
        if not is_known:
            return refusal(call, 404, "No such deployment.", code="DeploymentNotFound")
        if "max_tokens" in call.body:
            return refusal(call, 400, "Unsupported parameter: 'max_tokens'.")
        return super().respond(request)


# Gemini is sent no name for a schema, so each is known by a property.
_SCHEMA_NAMES = {
    "phases": "Plan",
    "findings": "Findings",
    "is_complete": "EvaluationResult",
    "sections": "WholeReport",
    "rewrites": "Edits",
    "blocks": "ShortAnswer",
    "judgements": "Judgements",
}


def _gemini_call(request):
    """The request in the shape that scripted models know."""
    body = request.json
    schema = body["generationConfig"]["responseJsonSchema"]
    said = {"system": body["systemInstruction"], "user": body["contents"][0]}
    messages = [{"role": role, "content": each["parts"]} for role, each in said.items()]
    name = next((name for key, name in _SCHEMA_NAMES.items() if key in schema["properties"]), "")
    named = {"json_schema": {"name": name, "schema": schema}}
    return Call(request, {"messages": messages, "response_format": named})


class Gemini(Server):
    """It answers `most` requests in each period of `seconds`, and puts a wait only in its body."""

    def __init__(self, answer, *, most=1000, seconds=60, period="Minute"):
        super().__init__()
        self._answer, self._most, self._seconds, self._period = answer, most, seconds, period
        self._answered, self._lock = [], threading.Lock()

    @property
    def variables(self):
        return {
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GOOGLE_API_KEY": API_KEY,
            "RESEARCH_MODEL": "google_genai:gemini-3.8-flash",
        }

    def respond(self, request):
        if "gemini-2" in request.path:
            message = "This model is no longer available. Please use a newer model."
            return Response({"error": {"code": 404, "message": message}}, 404)
        with self._lock:
            now = time.monotonic()
            recent = [at for at in self._answered if at > now - self._seconds]
            if len(recent) >= self._most:
                return self._exhausted(min(recent, default=now) + self._seconds - now)
            self._answered.append(now)
        answer = self._answer(_gemini_call(request)) if callable(self._answer) else self._answer
        text = json.dumps(answer)
        content = {"role": "model", "parts": [{"text": text}]}
        usage = {"promptTokenCount": 30, "candidatesTokenCount": count_tokens(text)}
        candidate = {"content": content, "finishReason": "STOP"}
        return stream_of({"candidates": [candidate], "usageMetadata": usage})

    def _exhausted(self, wait):
        message = (
            f"You exceeded your current quota. {'See the pages on rate limits and usage. ' * 6}\n"
            "* Quota exceeded for metric: generate_content_free_tier_requests, "
            f"limit: {self._most}\nPlease retry in {wait:.6f}s."
        )
        quota = f"GenerateRequestsPer{self._period}PerProjectPerModel-FreeTier"
        details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": f"{int(wait)}s"}]
        error = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED"}
        return Response({"error": error | {"details": details}}, 429)
