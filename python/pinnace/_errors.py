"""The exceptions. Each is also the built-in one that Python code expects for its cause."""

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


def wrong_type(what: str, expected: str, given: object) -> ArgumentTypeError:
    return ArgumentTypeError(f"{what}: expected {expected}, but got {type(given).__name__}")


def checked(what: str, given: object, expected: type[T]) -> T:
    if not isinstance(given, expected):
        raise wrong_type(what, expected.__name__, given)
    return given
