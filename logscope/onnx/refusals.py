"""Turn the exceptions of onnx's C++ core into its complaint."""

from collections.abc import Callable

from onnx import checker, shape_inference

# Besides its own two exceptions, onnx raises built-in ones on malformed models.
_REFUSALS = (checker.ValidationError, shape_inference.InferenceError)
_BUILT_IN_ERRORS = (ValueError, RuntimeError, IndexError, OverflowError)


def refusal(call: Callable[[], object]) -> str | None:
    try:
        call()
    except UnicodeDecodeError as error:  # the complaint quotes a name that is not UTF-8
        return error.object.decode(errors="replace")
    except (*_REFUSALS, *_BUILT_IN_ERRORS) as error:
        return str(error)
    return None
