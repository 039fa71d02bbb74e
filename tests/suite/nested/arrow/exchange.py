"""Validates each file in ours/, and writes it again without its first row. Then writes its own."""

import os

import pyarrow as pa


def write(name, batch, compression):
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with pa.ipc.new_file(name, batch.schema, options=options) as writer:
        writer.write_batch(batch[1:4])
        writer.write_batch(batch[4:])


for name in os.listdir("ours"):
    if name.endswith(".arrows"):
        batch = pa.ipc.open_stream(f"ours/{name}").read_next_batch()
    else:
        batch = pa.ipc.open_file(f"ours/{name}").get_batch(0)
    batch.validate(full=True)
    # pyarrow 27 crashes in compressing an empty union that it has read, even from its own files.
    has_union = any("union<" in str(own) for own in batch.schema.types)
    write(name, batch, None if has_union else "lz4")

lists = [["a"], None, ["longer than twelve bytes", None]]
views = pa.record_batch({"x": pa.array(lists, pa.list_view(pa.string_view()))})
write("views.arrow", views, None)
write("zstd.arrow", views, "zstd")
