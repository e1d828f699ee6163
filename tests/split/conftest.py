from tests.dedupe.mill import mill

__all__ = ["mill"]
