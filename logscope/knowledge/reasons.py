"""Whether a message says why something failed, or merely that it did."""

import re

# Compiled on first use, and matched in lower case.
_REASON = r"""(?x)
  \b(?:must|should|expect|requir|only\ support|invalid|illegal|unsupport|mismatch|exceed|overflow
      |maximum|minimum|insufficient|missing|wrong|incorrect|inconsistent|denied|refus|duplicat
      |repeated|conflict|unknown|undefined|no\ field|timed\ out|times\ out|time\ out|out\ of
      |too\ (?:many|large|long|small|big|few)|already|no\ such)
  | (?:not|n't|no)\ (?:be\ )?(?:support|found|find|exist|match|equal|same|valid|allow|regist|enough
      |implement|connect|availa|initiali[sz]ed|set|positive|negative|empty|in\ |module|attribute)
  | (?:can\ ?not|can't|could\ not)(?!\ (?:init|start|launch|run|execute|continue|proceed))
  | \btimeout\b(?!\ ?[=:\[])|\bis\ empty
  | (?:greater|less|larger|smaller)\ than
  | 不支持|不存在|不匹配|不一致|不足|无效|非法|找不到|超时|超出|必须
"""
# An instruction to change something, up to its sentence's end. "Please check" changes nothing.
_ADVICE = r"""(?x)
  (?:(?:\b[Pp]lease|\b[Yy]ou\ (?:can|may|should|must|need\ to)|(?:^|(?<=[.!;:]\ ))(?:Try|Consider))
      \ (?:to\ |try\ |first\ )?
      (?:set|us[ei]|(?:re)?install|upgrad|downgrad|updat|pass|add|specif|enabl|disabl|increas
        |decreas|reduc|lower|rais|export|source|run\ [`'"]|chang|switch|remov|call|convert)
    | 请(?:先|尝试)?(?:设置|使用|安装|升级|更新|增[大加]|减[小少]|修改|指定|执行|添加|配置))
  (?:[^.!。\[]|\.(?!\ |$|\[)|\[(?!FUNC:)){4,240}
"""
_ONLY_DEBUGS = r"LAUNCH_BLOCKING|LOG_LEVEL|_LOGS|_VERBOSE|[Dd]ebug|DEBUG|for more"
_FAILING = r"fail|error|exception|\bret\b|result|^(?:please|check)"


def states_reason(message: str) -> bool:
    return bool(re.search(_REASON, message.lower()))


def advice_in(message: str) -> str:
    found = (one[0].strip() for one in re.finditer(_ADVICE, message))
    return next((one for one in found if not re.search(_ONLY_DEBUGS, one)), "")


def is_statement(message: str) -> bool:
    """Whether the message is a sentence with no word such as "failed", which every wrapper has."""
    return message.count(" ") >= 3 and not re.search(_FAILING, message.lower())
