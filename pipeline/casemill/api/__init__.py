"""What `import casemill` offers."""

from casemill.api.auditing import Auditing
from casemill.api.building import Building, init
from casemill.api.curating import Curating
from casemill.api.evaluating import Evaluating
from casemill.api.grouping import dupes
from casemill.api.moving import Moving
from casemill.api.scanning import scan
from casemill.api.versioning import Versioning

__all__ = ["Project", "dupes", "init", "scan"]


class Project(Building, Curating, Versioning, Auditing, Moving, Evaluating):
    """The workspace that holds `path`, with a method for each command."""
