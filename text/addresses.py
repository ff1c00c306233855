"""Which kind of place a source's address names."""


def is_web_address(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def is_file_address(address: str) -> bool:
    return address.startswith("file:")
