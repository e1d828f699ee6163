"""YAML files that people write, checked against their contract."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from casemill.store.errors import CasemillError, suggest
from casemill.store.files import replacing

Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.CSafeLoader):
    """Types scalars as JSON does, so that `no`, `15:00`, `007` and dates stay the text that was typed."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                problem = "a key is repeated" if isinstance(key, yaml.ScalarNode) else "text in braces needs quotes"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
            if key.value != "<<":
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": r"-?(?:0|[1-9][0-9]{0,17})",
    "float": r"-?(?:0|[1-9][0-9]*)\.[0-9]+(?:[eE][-+][0-9]+)?",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), None)


class Document(NamedTuple):
    value: Any
    node: yaml.Node | None = None

    def line(self, path: Sequence[str | int] = ()) -> int:
        """The line of the deepest part of `path` that the document has."""
        node = self.node
        line = node.start_mark.line if node else 0
        for part in path:
            if isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if key.value == part:
                        node, line = value, key.start_mark.line
                        break
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
                node = node.value[part]
                line = node.start_mark.line
        return line + 1


def read_documents(path: Path, name: str) -> Iterator[Document]:
    """Each document of a YAML file. `name` is what errors call the file."""
    try:
        loader = _Loader(path.read_bytes())
        while loader.check_node():
            node = loader.get_node()
            yield Document(loader.construct_document(node), node)
    except FileNotFoundError:
        raise CasemillError(f"{name} is missing. Restore it from git, or create it.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CasemillError(f"{name}, line {line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise CasemillError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None


def load(path: Path, model: type[Model], name: str) -> Model:
    """A settings file. Any fault in it stops the command."""
    documents = [each for each in read_documents(path, name) if each.value is not None] or [Document({})]
    if len(documents) > 1:
        raise CasemillError(f"{name}, line {documents[1].line()}: a second YAML document. Remove the `---`.")
    return validated(documents[0], model, name)


def validated(document: Document, model: type[Model], name: str) -> Model:
    try:
        return model.model_validate(document.value)
    except ValidationError as error:
        problems = (f"{name}, line {document.line(each['loc'])}: {explain(each, model)}" for each in error.errors())
        raise CasemillError("\n".join(problems)) from None


def explain(problem: ErrorDetails, model: type[BaseModel]) -> str:
    """A validation error in words, without the offending value."""
    where = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"unknown key {where}. {suggest(str(problem['loc'][-1]), _keys_of(model))}"
    message = "this key is required" if problem["type"] == "missing" else problem["msg"].removeprefix("Value error, ")
    return f"{where}: {message}." if where else f"{message}."


@cache
def _keys_of(model: type[BaseModel]) -> set[str]:
    schema = model.model_json_schema()
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", {})}


def to_yaml(value: Any) -> str:
    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=120)


def add_entries(path: Path, key: str, entries: Mapping[str, Any]) -> None:
    """Add to the mapping under `key`, keeping the file's comments."""
    from ruamel.yaml import YAML

    if not entries:
        return
    editor = YAML()
    editor.preserve_quotes = True
    document = editor.load(path) or {}
    document[key] = document.get(key) or {}
    document[key].update(entries)
    with replacing(path) as partial:
        editor.dump(document, partial)
