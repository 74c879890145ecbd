"""What a call cost, where the price is known."""

from functools import lru_cache

from orlog.models.completion import Usage


def cost_of(usage: Usage | None, model: str, url: str) -> float | None:
    """Return US dollars: the server's own figure if it gives one, else the list price."""
    if usage is None:
        return None
    if isinstance(usage.cost, int | float) and usage.cost >= 0:
        return float(usage.cost)
    if not _is_listed(model, url):
        return None
    read = max(0, usage.prompt_tokens or 0)
    details = usage.prompt_tokens_details
    cached = min(read, max(0, details.cached_tokens or 0)) if details else 0
    return _list_price(model, url, read, cached, max(0, usage.completion_tokens or 0))


@lru_cache(maxsize=64)
def _is_listed(model: str, url: str) -> bool:
    return _list_price(model, url, 1, 0, 1) is not None


@lru_cache(maxsize=4096)
def _list_price(model: str, url: str, read: int, cached: int, written: int) -> float | None:
    import genai_prices

    usage = genai_prices.Usage(input_tokens=read, cache_read_tokens=cached, output_tokens=written)
    # A gateway's address is in no price list, so the model's name alone is tried too.
    for provider in (url, None):
        try:
            price = genai_prices.calc_price(usage, model, provider_api_url=provider)
        except LookupError:
            continue
        return float(price.total_price)
    return None
