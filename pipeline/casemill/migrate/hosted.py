from casemill.migrate.hosted_files import Export
from casemill.migrate.old_eval import OldEval


def hosted_evals(export: Export) -> list[OldEval]:
    return []
