"""IP addresses, handles and user names."""

import ipaddress
import re

from casemill.scrub.detect.rules.context import HAN, START, labelled, preceded_by, words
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


_NOBODY = frozenset(
    """about admin administrator all anonymous api app assistant bot channel current default ec2-user email everyone example
    explore features guest help here home id index invalid jovyan list login me name new node none null optional orgs postgres
    profile public required root runner search self settings share shared signup str string support system team test true
    ubuntu unknown user username users watch you yourname""".split()  # noqa: SIM905
)
_CODE_WORDS = frozenset(
    """abstractmethod apply author autowired bean cache charset classmethod component contextmanager controller dataclass
    deprecated entity example functools import inject injectable input interface keyframes latest link media mention mixin
    output overload override param params patch property pytest return returns see service since staticmethod test throws
    todo tool type types wraps""".split()  # noqa: SIM905
)


def _judge_user_name(match: Match) -> float:
    name = match["value"].lower()
    return 0 if name in _NOBODY or name.isdigit() else SURE


def _judge_mention(match: Match) -> float:
    """A plain word after @ may be a tag or a time, so it is masked where it stands and no further."""
    name = match["value"]
    if name.lower() in _NOBODY | _CODE_WORDS or re.fullmatch(r"(?i)\d+(?:[ap]m|k|x|st|nd|rd|th)?", name):
        return 0
    return SURE if re.search(r"[\d_]", name) else LIKELY


def _judge_labelled(match: Match) -> float:
    """`my username is wrong` names nobody: a plain word needs a colon, quotes or Chinese before it."""
    name, gap = match["value"], match.string[match.start() : match.start("value")]
    if name.lower() in _NOBODY or not re.search("[^A-Za-z]$", gap) or re.fullmatch(r"[\d.-]{0,4}|\d+[-.]\d.*", name):
        return 0
    if re.search(r"[\d_]|[a-z]\.[a-z]", name):
        return SURE
    ends_there = not re.match(r" [a-z]|\(", match.string[match.end() : match.end() + 2])
    return LIKELY if re.search("[:\"'`是为号]", gap) and ends_there else 0


_NAME = r"[A-Za-z0-9_][\w.-]{0,38}\w"
_PROFILE_PAGE = (
    r"(?:github|gitlab|twitter|\bx|instagram|facebook|fb|weibo|pinterest|venmo|calendly|soundcloud|patreon)\.com(?:/u)?/"
    r"|linkedin\.com/(?:in|pub)/|\b(?:t|paypal|wa|m)\.me/|twitch\.tv/|zhihu\.com/people/|\.[a-z]{2,6}/(?:@|~|u/|users?/|profiles?/|people/|members?/)"
)
_ACCOUNT_LABEL = (
    words(
        r"user[ _-]?name|screen[ _]?name|nick[ _]?name|(?:login|account)[ _](?:name|id)|(?:my|twitter|user) handle|gamertag"
    )
    + "|"
    + words("wechat|weixin|wx|vx|qq|skype|telegram|discord|instagram|snapchat|venmo|line id|tiktok")
    + "|微信|薇信|威信|v信|加v|扣扣|企鹅号|微博|抖音|小红书|钉钉|旺旺|支付宝|用户名|登录名|账号|帐号|昵称"
)

RULES = (
    Rule(IP, r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w)(?!\.\d)", _judge_ip),
    Rule(IP, r"(?<![\w.])(?:[0-9A-Fa-f]{1,4}::?){2,7}[0-9A-Fa-f]{0,4}(?![\w]|:\w)", _judge_ip),
    Rule(HANDLE, r"(?<![\w@./+-])@(?P<value>\w{2,30}(?:\.[a-z0-9_]{2,20})?)(?![\w(/@]|[.-]\w)", _judge_mention),
    Rule(HANDLE, rf"(?<![\w@.])@(?P<value>[\w-]{{0,12}}[{HAN}][\w{HAN}-]{{0,14}})(?![\w{HAN}-])", lambda _: LIKELY),
    Rule(HANDLE, rf"{START}wxid_\w{{6,30}}"),
    Rule(HANDLE, rf"(?<![\w/])/?u/(?P<value>{_NAME})", _judge_user_name),
    Rule(HANDLE, rf"(?:{_PROFILE_PAGE})(?P<value>[\w%][\w.%-]{{0,60}}\w)", _judge_user_name),
    Rule(
        HANDLE,
        rf"(?:(?<![\w])/(?:home|Users)/|/[a-z]/Users/|(?i:[a-z]:[\\/]{{1,4}}users)[\\/]{{1,4}})(?P<value>[\w{HAN}À-ɏ.-]{{1,40}} [A-Z][a-z]{{1,20}}(?=[\\/])|[\w{HAN}À-ɏ.-]{{0,40}}[\w{HAN}À-ɏ])",
        _judge_user_name,
    ),
    Rule(
        HANDLE,
        rf"(?:://|\b(?:ssh|scp|sftp) (?:-\w \S{{1,60}} )?)(?P<value>{_NAME})(?::[^\s/@]{{1,128}})?@\w",
        _judge_user_name,
    ),
    Rule(HANDLE, rf"[?&;](?i:user|username|user id|uid|login)=(?P<value>{_NAME})", _judge_user_name),
    Rule(HANDLE, labelled(_ACCOUNT_LABEL, rf"{START}{_NAME}(?:#\d{{4}})?") + r"(?![\w@])", _judge_labelled),
)
