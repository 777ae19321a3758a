"""Whether a message says why something failed, or merely that it did."""

import re

# Compiled on first use, and matched in lower case.
_REASON = r"""(?x)
  \b(?:must|should|expect|requir|only\ support|invalid|illegal|unsupport|mismatch|exceed|overflow
      |maximum|minimum|insufficient|missing|wrong|incorrect|inconsistent|denied|refus|duplicat
      |repeated|conflict|unknown|undefined|no\ field|timed\ out|times\ out|time\ out|out\ of
      |too\ (?:many|large|long|small|big|few)|already|no\ such)
  | (?:not|n't|no)\ (?:be\ )?(?:support|found|find|exist|match|equal|same|valid|allow|regist|enough
      |implement|connect|availa|initial|set|positive|negative|empty|in\ |module|attribute)
  | can\ ?not|can't|could\ not|\btimeout\b(?!\ ?[=:\[])|\bis\ empty
  | (?:greater|less|larger|smaller)\ than
  | 不支持|不存在|不匹配|不一致|不足|无效|非法|找不到|超时|超出|必须
"""
_FAILING = r"fail|error|exception|\bret\b|result|^(?:please|check)"


def states_reason(message: str) -> bool:
    return bool(re.search(_REASON, message.lower()))


def is_statement(message: str) -> bool:
    """Whether it is a sentence that does not speak of failing, as every wrapper does."""
    return message.count(" ") >= 3 and not re.search(_FAILING, message.lower())
