"""IP addresses, handles and user names."""

import ipaddress
import re

from casemill.scrub.detect.lexicon import is_common_word, is_given_name
from casemill.scrub.detect.rules.context import HAN, START, followed_by, labelled, preceded_by, words
from casemill.scrub.detect.rules.rule import Match, Rule
from casemill.scrub.detect.spans import HANDLE, IP, LIKELY, SURE

_after_version_word = preceded_by(
    r"(?:version|\bver|\bv|build|release|firmware|section|版本号?|==)[ :\"'.]{0,4}(?:is |是)?\Z", 16
)
_PUBLIC_RESOLVERS = {"1.1.1.1", "8.8.8.8", "8.8.4.4"}


def _judge_ip(match: Match) -> float:
    try:
        address = ipaddress.ip_address(match[0])
    except ValueError:
        return 0
    is_nobodys = (
        address.is_loopback or address.is_unspecified or match[0] in _PUBLIC_RESOLVERS or match[0].startswith("255.")
    )
    is_slice = address.version == 6 and not re.search(r"(?i)[0-9a-f]{4}:", match[0])
    return 0 if is_nobodys or is_slice or not re.search(r"\d", match[0]) or _after_version_word(match) else SURE


_NOBODY = re.compile(
    "(?i)admin|api|app|bot|ec2-user|id|jovyan|me|null|orgs|postgres|root|signup|str|ubuntu|www|sa|git|login"
    "|administrator|all|anonymous|bytes|default|guest|invalid|name|node|none|optional|public|required|runner|shared|string|test"
    "|unknown|user_?(?:name|id)?|your[_-]?(?:user)?name"
    "|apache|aws|azure|docker|facebook|google|huggingface|kubernetes|microsoft|nodejs|openai|python|pytorch"
)
_ANNOTATION = re.compile(r"(?i)charset|keyframes|mixin|params?|todo|\d+(?:[ap]m|k|x|st|nd|rd|th)?")
_runs_on = followed_by(r" (?-i:[a-z])|\(")
_is_decorator = followed_by(
    r" ?\s+(?:(?:async|def|class|public|private|protected|fun|func|export|void)\b|@[\w.]+[(\n])"
)


def _judge_name(match: Match) -> float:
    """A plain word may be a project or a tag, so it is masked where it stands and not carried further."""
    name = match["value"]
    if _NOBODY.fullmatch(name):
        return 0
    return SURE if re.search(r"[\d_.]", name) else LIKELY


def _unless_a_word(match: Match) -> float:
    """As in @everyone and /users/search."""
    return 0 if is_common_word(match["value"]) and not is_given_name(match["value"]) else _judge_name(match)


def _judge_path(match: Match) -> float:
    """Numeric ids and file names are no user names."""
    return (
        0
        if re.fullmatch(r"[\da-f-]*\d[\da-f-]*|.*\.(?:html?|php|json|py|[jt]sx?)", match["value"])
        else _unless_a_word(match)
    )


def _judge_home(match: Match) -> float:
    return SURE if _judge_name(match) else 0


def _judge_mention(match: Match) -> float:
    return 0 if _ANNOTATION.fullmatch(match["value"]) or _is_decorator(match) else _unless_a_word(match)


def _judge_labelled(match: Match) -> float:
    """`my username is wrong` names nobody: a plain word needs a colon, quotes or Chinese before it."""
    name, gap = match["value"], match.string[match.start() : match.start("value")]
    is_code = gap.endswith(("= ", "_", ".", "(", "[")) or name.startswith(("self.", "this."))
    if is_code or re.fullmatch(r"[\d.-]{0,4}|\d+[-.]\d.*", name):
        return 0
    is_set_off = re.search("[:=\"'`是为号][^.\n]*\\Z", gap) and not _runs_on(match)
    return _judge_name(match) if is_set_off or re.search(r"[\d_]|[a-z]\.[a-z]|[a-z][A-Z]", name) else 0


_NAME = r"\w[\w.-]{0,38}\w"
_FOLDER_LETTER = rf"\w{HAN}À-ɏ"
_HOME = r"(?<!\w)/(?:home|Users)/|/(?:[a-z]|var|export)/(?:home|Users)/|(?i:[a-z]:[\\/]{1,4}users)[\\/]{1,4}"
_PROFILE_PAGE = (
    r"(?:github|gitlab|twitter|\bx|instagram|facebook|fb|weibo|pinterest|venmo|calendly|soundcloud|patreon)\.com(?:/u)?/"
    r"|linkedin\.com/(?:in|pub)/|\b(?:t|paypal|wa|m)\.me/|twitch\.tv/"
    r"|\.[a-z]{2,6}/(?:@|~)|/(?:u|users?|profiles?|people|members?)/"
)
_ACCOUNT_LABEL = (
    words(r"(?:user|screen|login)[ _-]?name|login|(?:my|user) handle|handle is|gamertag")
    + "|"
    + words(
        "(?:wechat|weixin|wx|vx|qq|skype|telegram|discord|instagram|snapchat|twitter|venmo|tiktok)(?: handle)?|line id"
    )
    + "|微信|薇信|威信|v信|加v|扣扣|企鹅号|微博|抖音|小红书|钉钉|旺旺|支付宝|用户名|登录名|账号|帐号|昵称"
)

RULES = (
    Rule(IP, r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w)(?!\.\d)", _judge_ip),
    Rule(IP, r"(?<![\w.])(?:[0-9A-Fa-f]{1,4}::?){2,7}[0-9A-Fa-f]{0,4}(?!\w|:\w)", _judge_ip),
    Rule(HANDLE, r"(?<![\w@./+-])@(?P<value>\w{2,30}(?:\.[a-z0-9_]{2,20})?)(?![\w(/@]|[.-]\w)", _judge_mention),
    # Chinese has no spaces, so a longer run after @ may be a sentence. The tagger looks for the name in it.
    Rule(HANDLE, rf"(?<![\w@.])@(?P<value>[{HAN}]{{2,3}})(?![\w{HAN}-])", _judge_name),
    Rule(HANDLE, rf"{START}wxid_\w{{6,30}}"),
    Rule(HANDLE, rf"(?<![\w/])/?u/(?P<value>{_NAME})", _judge_path),
    Rule(HANDLE, rf"(?:{_PROFILE_PAGE})(?P<value>[\w%][\w.%-]{{0,60}}\w)", _judge_path),
    Rule(HANDLE, rf"(?:{_HOME})(?P<value>[{_FOLDER_LETTER}.-]{{0,40}}[{_FOLDER_LETTER}])", _judge_home),
    Rule(HANDLE, rf"(?:{_HOME})(?P<value>[{_FOLDER_LETTER}]{{1,20}} [{_FOLDER_LETTER}]{{1,20}})[\\/]", _judge_home),
    Rule(
        HANDLE, rf"(?:://|\b(?:ssh|scp|sftp) (?:-\w \S{{1,60}} )?)(?P<value>{_NAME})(?::\S{{1,128}})?@\w", _judge_path
    ),
    Rule(HANDLE, rf"(?:[?&; ](?i:user|user id|uid)=)(?P<value>{_NAME})(?![\w(,)])", _judge_path),
    Rule(HANDLE, labelled(_ACCOUNT_LABEL, rf"{START}{_NAME}(?:#\d{{4}})?") + r"(?![\w@])", _judge_labelled),
)
