"""Protobuf classes for the AIPP file and the om's model, made from a table of their fields."""

from functools import cache
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool

from logscope.knowledge.tables import table


def new_message(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(name))()


@cache
def _pool() -> Any:
    known = table("ge-messages")
    file = FileDescriptorProto(name="ge.proto", syntax="proto3")
    for name, values in known["enums"].items():
        enum = file.enum_type.add(name=name)
        for number, value in enumerate(values):
            enum.value.add(name=value, number=number)
    for name, fields in known["messages"].items():
        message = file.message_type.add(name=name)
        for field_name, (number, written) in fields.items():
            field = message.field.add(name=field_name, number=number)
            kind = written.removesuffix("[]")
            field.label = field.LABEL_OPTIONAL if kind == written else field.LABEL_REPEATED
            if kind.islower():
                field.type = FieldDescriptorProto.Type.Value(f"TYPE_{kind.upper()}")
            else:
                field.type_name = f".{kind}"
    pool: Any = DescriptorPool()
    pool.Add(file)
    return pool
