"""List prices, from the tables that ship with genai-prices."""

import asyncio
import threading
from contextlib import suppress
from typing import NamedTuple

_loading = threading.Lock()  # or each of many runs at once would build the tables


class Rates(NamedTuple):
    """Dollars for one token."""

    input: float = 0
    output: float = 0


class Prices:
    """The prices of one model. The first look-up loads the tables, which takes a while."""

    def __init__(self, provider: str, name: str, base_url: str | None) -> None:
        self._name = name
        self._sellers = [{"provider_api_url": base_url}] if base_url else []
        self._sellers.append({"provider_id": provider.partition("_")[0]})
        self._unlisted = provider in ("", "ollama")
        self._loaded: asyncio.Future[float | None] | None = None
        self._markup = 1.0

    def start_loading(self) -> asyncio.Future[float | None]:
        if self._loaded is None:
            self._loaded = asyncio.ensure_future(asyncio.to_thread(self.listed, 1, 1))
        return self._loaded

    def listed(self, input_tokens: int, output_tokens: int, **cached: int) -> float | None:
        if self._unlisted:
            return None
        with _loading:
            from genai_prices import Usage, calc_price

            usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens, **cached)
            for seller in self._sellers:
                with suppress(LookupError):
                    return float(calc_price(usage, self._name, **seller).total_price)  # type: ignore[call-overload]
        return None

    def highest_rates(self, input_tokens: int) -> Rates:
        """For a prompt of up to this size: long prompts and writes to a cache can cost more."""
        plain = self.listed(input_tokens, 0) or 0
        caching = self.listed(input_tokens, 0, cache_write_tokens=input_tokens) or 0
        output = (self.listed(input_tokens, 1000) or 0) - plain
        return Rates(
            self._markup * max(plain, caching) / input_tokens, self._markup * output / 1000
        )

    def note_billed(self, usd: float, input_tokens: int, output_tokens: int) -> None:
        """A router may bill more than the list price, and then will again."""
        if listed := self.listed(input_tokens, output_tokens):
            self._markup = max(self._markup, usd / listed)
