"""Checks of a stored file's keys and types. A checksum shows that a file is undamaged, not that we wrote it."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import numpy as np
import pydantic
from numpy.typing import DTypeLike, NDArray

from evoarena.errors import InputError

_LARGEST = 2**62


def _plain_number(value: Any) -> Any:
    """Accept only a finite int or float. Pydantic's strict float would also take an array of one number."""
    if type(value) not in (int, float) or not abs(value) < 1e300:
        raise ValueError("it should be a finite number")
    return value


Count = Annotated[int, pydantic.Field(ge=0, lt=_LARGEST)]
Number = Annotated[float, pydantic.PlainValidator(_plain_number)]


class Form(pydantic.BaseModel):
    """The keys that a stored dict must have. Nothing is converted, so the dict itself can be used after the check."""

    model_config = pydantic.ConfigDict(strict=True, defer_build=True)


Filled = TypeVar("Filled", bound=Form)


def validated(form: type[Filled], value: Any, name: str) -> Filled:
    """Check a value against a form. Raises InputError, naming the keys that lead to the first fault."""
    try:
        return form.model_validate(value)
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
        place = ": ".join(f"{key!s:.60}" for key in error["loc"])
        place = f"{name}: {place}" if place else name
        if error["type"] == "missing":
            raise InputError(f"{place} is missing") from None
        reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        reason = "it should be a table" if error["type"] in ("model_type", "dict_type") else reason
        raise InputError(f"{place} is not as evoarena writes it: {reason}") from None


def finite_array(dtype: DTypeLike, axes: int = 1) -> pydantic.PlainValidator:
    """Make a validator for a field such as `genome: Annotated[Floats, finite_array(np.float32)]`."""

    def check(value: Any) -> NDArray[Any]:
        if not isinstance(value, np.ndarray) or (value.dtype, value.ndim) != (np.dtype(dtype), axes):
            raise ValueError(f"it should be a {axes}-dimensional array of {np.dtype(dtype)}")
        if not np.isfinite(value).all():
            raise ValueError("its numbers should be finite")
        return value

    return pydantic.PlainValidator(check)


def table_of(types: Mapping[str, Any]) -> type[Form]:
    """Make a form whose keys are known only at run time. The keys need not be valid names for Pydantic fields."""
    fields: dict[str, Any] = {f"key_{key}": (kind, pydantic.Field(alias=key)) for key, kind in types.items()}
    return pydantic.create_model("Table", __base__=Form, **fields)


def arrays_like(examples: Mapping[str, NDArray[Any]]) -> type[Form]:
    """Make a form for a dict of finite arrays, each with its example's dtype and number of axes."""
    return table_of({key: Annotated[Any, finite_array(like.dtype, like.ndim)] for key, like in examples.items()})


Genome = Annotated[NDArray[np.float32], finite_array(np.float32)]
