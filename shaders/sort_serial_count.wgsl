// The counting form of `sort_serial_half.wgsl`. Requires: set_table(index, count).

fn first_count(index: u32) -> u32 {
    return 0u;
}

fn place(counter: u32, element: Element) {}

fn last_count(index: u32, counter: u32) {
    set_table(index, counter);
}
