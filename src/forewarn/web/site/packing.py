"""Values as MessagePack, for jobs and the cache. Unlike a pickle, reading one runs no code."""

import io
from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any, get_type_hints

import msgspec
import polars as pl
from django.db.models import Model


def pack(value: object) -> bytes:
    """Pack plain values and dataclasses of them. A model is packed as its id, and a table as Arrow."""
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def unpack_result(function: Callable[..., Any], content: bytes | memoryview) -> Any:
    """Rebuild what a function returned, as the type that its hint names."""
    return _unpack(content, get_type_hints(function)["return"])


def unpack_arguments(function: Callable[..., Any], content: bytes) -> Sequence[Any]:
    """Rebuild a function's positional arguments, as the types that its hints name."""
    hints, packed = get_type_hints(function), _unpack(content, list[msgspec.Raw])
    names = signature(function).parameters
    return [_unpack(value, hints[name]) for name, value in zip(names, packed, strict=False)]


def _unpack(content: bytes | memoryview, kind: Any) -> Any:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_rebuilt)


def _plain(value: Any) -> object:
    if isinstance(value, Model):
        return value.pk
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, pl.DataFrame):
        return value.write_ipc(None).getvalue()
    # Of the other values only NumPy's numbers can be packed.
    return value.item()


def _rebuilt(kind: Any, value: Any) -> object:
    if kind is pl.DataFrame:
        return pl.read_ipc(io.BytesIO(value))
    return kind._default_manager.get(pk=value) if issubclass(kind, Model) else kind(value)
