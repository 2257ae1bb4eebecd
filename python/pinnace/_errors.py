"""The exceptions. Each is also the built-in one that Python code expects for its cause."""

import threading
from enum import Enum, auto
from typing import TypeVar

T = TypeVar("T")


class ErrorCode(Enum):
    """The kind of a failure, for programs to test. Later releases may add kinds."""

    invalid_argument = auto()
    unreadable_file = auto()
    invalid_model = auto()
    unsupported = auto()
    limit_exceeded = auto()
    out_of_memory = auto()
    unwritable_file = auto()
    cancelled = auto()
    deadline_exceeded = auto()
    backend_failed = auto()


class Error(Exception):
    """The base of all that Pinnace raises. Its message names the file, node, tensor and cause."""

    code: ErrorCode


class InvalidArgumentError(Error, ValueError):
    code = ErrorCode.invalid_argument


class ArgumentTypeError(InvalidArgumentError, TypeError):
    pass


class UnreadableFileError(Error, OSError):
    code = ErrorCode.unreadable_file


class MissingFileError(UnreadableFileError, FileNotFoundError):
    pass


class InvalidModelError(Error, ValueError):
    code = ErrorCode.invalid_model


class UnsupportedError(Error):
    code = ErrorCode.unsupported


class LimitExceededError(Error):
    code = ErrorCode.limit_exceeded


class OutOfMemoryError(Error, MemoryError):
    code = ErrorCode.out_of_memory


class UnwritableFileError(Error, OSError):
    code = ErrorCode.unwritable_file


class CancelledError(Error):
    code = ErrorCode.cancelled


class DeadlineExceededError(Error, TimeoutError):
    code = ErrorCode.deadline_exceeded


class BackendFailedError(Error):
    code = ErrorCode.backend_failed


def wrong_type(what: str, expected: str, given: object) -> ArgumentTypeError:
    return ArgumentTypeError(f"{what}: expected {expected}, but got {type(given).__name__}")


def checked(what: str, given: object, expected: type[T]) -> T:
    if not isinstance(given, expected):
        raise wrong_type(what, expected.__name__, given)
    return given


_this_thread = threading.local()


def remember_cause(cause: BaseException) -> str:
    """Keeps what the caller's code raised while the library unwinds, and returns its message."""
    message = f"{type(cause).__name__}: {cause}".replace("\0", " ")
    _this_thread.failure = cause, message
    return message


def with_remembered_cause(error: Error) -> BaseException:
    """What to raise for an error of the library. A KeyboardInterrupt or an exit passes through."""
    failure: tuple[BaseException | None, str] = vars(_this_thread).pop("failure", (None, ""))
    cause, message = failure
    # The optimizer may have passed over that failure, and this be another.
    if cause is None or not str(error).endswith(message):
        return error
    if not isinstance(cause, Exception):
        return cause
    error.__cause__ = cause
    return error
