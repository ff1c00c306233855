"""A sentence-embedding model in ONNX form, fetched by name or read from a folder."""

from pathlib import Path

from langchain_core.embeddings import Embeddings

from environment.extras import needs_extra
from models.errors import SettingsError

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # the fastest first
_MOST_TOKENS = 256


class OnnxEmbeddings(Embeddings):
    """A text's vector is the mean of its tokens'. Making one blocks, and may download the model."""

    def __init__(self, name: str) -> None:
        with needs_extra("semantic", "Search by meaning"):
            from onnxruntime import InferenceSession  # type: ignore[import-untyped]
            from tokenizers import Tokenizer, Truncation

            files = _model_file(name, "tokenizer.json"), _model_file(name, *_WEIGHTS)
        try:
            tokenizer = Tokenizer.from_file(files[0])
            tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = InferenceSession(files[1], providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has an error class of its own
            raise SettingsError(f"The embedding model {name} cannot be loaded: {error}") from error

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        # One at a time: in a batch, a quantised model's result depends on the other texts.
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        tokens = self._tokenizer.encode(text)
        known = {
            "input_ids": [tokens.ids],
            "attention_mask": [tokens.attention_mask],
            "token_type_ids": [tokens.type_ids],
        }
        inputs = {each.name: known[each.name] for each in self._session.get_inputs()}
        return list(self._session.run(None, inputs)[0][0].mean(axis=0).tolist())


def _model_file(name: str, *choices: str) -> str:
    """The first of these that the model has. A copy on this machine saves any request."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    folder, reason = Path(name).expanduser(), "no such file"
    if folder.is_dir():
        for file in filter(Path.is_file, map(folder.joinpath, choices)):
            return str(file)
    else:
        try:
            for cached in (try_to_load_from_cache(name, choice) for choice in choices):
                if isinstance(cached, str):
                    return cached
        except ValueError as error:
            raise SettingsError(f"{name} is neither a folder nor a model's name.") from error
        for choice in choices:
            try:
                return hf_hub_download(name, choice)
            except Exception as error:  # the hub's errors and its HTTP client's share no base
                reason = str(error).partition("\n")[0]
    raise SettingsError(f"The embedding model {name} gave no {' or '.join(choices)}: {reason}")
