def scan() -> None:
    raise NotImplementedError
