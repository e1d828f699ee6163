from tests.versions.conftest import first_release, quick, released

__all__ = ["first_release", "quick", "released"]
