// The outlet of a scan that hands each quad straight to its output function.
//
// Requires: output4(i, n, exclusive, inclusive).

fn emit(first: u32, place: u32, n: u32, before: Element, inclusive: Quad) {
    output4(first + place, n, Quad(before, inclusive[0], inclusive[1], inclusive[2]), inclusive);
}

fn flush(first: u32, n: u32, thread: u32) {}
