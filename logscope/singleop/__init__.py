"""Check, mend and write the description files that `atc --singleop` reads."""

from logscope.singleop.attaching import attach as attach_description
from logscope.singleop.checking import check_description
from logscope.singleop.mending import fix_description

__all__ = ["attach_description", "check_description", "fix_description"]
