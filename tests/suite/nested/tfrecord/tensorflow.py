"""Checks the files that tensorflow.rs has put in this folder, and writes some for it."""

import tensorflow as tf

Fixed, Ragged = tf.io.FixedLenFeature, tf.io.RaggedFeature


def records(name):
    dataset = tf.data.TFRecordDataset(name, "GZIP" if name.endswith(".gz") else "")
    return [record.numpy() for record in dataset]


def expect(found, expected):
    found = found.to_list() if isinstance(found, tf.RaggedTensor) else found.numpy().tolist()
    assert found == expected, (found, expected)


for name, copies, keys in [
    ("paths", 1, "n#mask n x pet words#rows words#rows1 words"),
    ("positions.gz", 2, "_0 _1 _2 _3 _4 _6 _8"),
]:
    mask, n, x, pet, outer, inner, words = keys.split()
    spec = {key: Fixed([], tf.int64) for key in (mask, n, x)}
    spec[pet] = Fixed([], tf.string)
    spec["words"] = Ragged(tf.string, words, [Ragged.RowLengths(inner)])
    spec["whole"] = Ragged(tf.string, words, [Ragged.RowLengths(outer), Ragged.RowLengths(inner)])
    parsed = tf.io.parse_example(records(name), spec)
    expect(parsed[mask], [1, 0] * copies)
    expect(parsed[n], [7, 0] * copies)
    expect(tf.bitcast(parsed[x], tf.float64), [0.1, -1e300] * copies)
    expect(parsed[pet], [b"cat", b"dog"] * copies)
    lists = [[[b"a", b""], [], ["矢".encode()]], []] * copies
    expect(parsed["words"], lists)
    expect(parsed["whole"], [[row] for row in lists])

assert records("empty.gz") == []

context, lists, _ = tf.io.parse_sequence_example(
    records("sequences"), {"n": Ragged(tf.int64)}, {"steps": Ragged(tf.float32)}
)
expect(context["n"], [[-5], []])
expect(lists["steps"], [[[0.5, 1.5], []], []])
expect(tf.io.parse_example(records("sequences"), {"n": Fixed([], tf.int64, 9)})["n"], [-5, 9])

first, second = tf.train.Example(), tf.train.SequenceExample()
first.features.feature["n"].int64_list.value.extend([-1, 2**62])
first.features.feature["s"].bytes_list.SetInParent()
second.context.feature["n"].Clear()
second.context.feature["s"].bytes_list.value.append(b"\xff")
second.feature_lists.feature_list["x"].feature.add().float_list.value.append(0.25)
second.feature_lists.feature_list["x"].feature.add()
for compression in ["", "GZIP", "ZLIB"]:
    with tf.io.TFRecordWriter("theirs" + compression, compression) as writer:
        for message in (first, second):
            writer.write(message.SerializeToString())
