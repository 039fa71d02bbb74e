// The moving form of `sort_serial_half.wgsl`. Requires: table(index), output(place, element).

fn first_count(index: u32) -> u32 {
    return table(index);
}

fn place(counter: u32, element: Element) {
    output(counter, element);
}

fn last_count(index: u32, counter: u32) {}
