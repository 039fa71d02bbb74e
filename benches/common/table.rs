//! A benchmark that times each of its cases on each of its inputs.

use sprag::{Device, Result};

use crate::common::{Outcome, time};

pub type Case<I> = (&'static str, fn(&I) -> Result<()>);

/// The cases, from a name and a closure for each. The file that uses it names its inputs `Input`.
macro_rules! cases {
    ($($name:literal, |$input:pat_param| $work:expr;)*) => {
        &[$(($name, |$input: &Input| $work.map(drop))),*]
    };
}
pub(crate) use cases;

/// Prints the milliseconds of the cases that the `arguments` name, or of all. `--profile` adds the
/// kernels of the first input.
pub fn print<I>(
    device: &Device,
    mut arguments: pico_args::Arguments,
    inputs: &[(&str, I)],
    cases: &[Case<I>],
) -> Outcome<()> {
    arguments.contains("--bench");
    let (is_profiled, wanted) = (arguments.contains("--profile"), arguments.finish());
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|own| own == name);
    println!(
        "{:18}{}",
        "",
        String::from_iter(inputs.iter().map(|(name, _)| format!("{name:>11}")))
    );
    for (name, work) in cases.iter().filter(|(name, _)| is_wanted(name)) {
        let timed =
            |(_, input): &(_, I)| Ok(format!("{:>11.2}", 1e3 * time(device, &|| work(input))?));
        println!("{name:18}{}", inputs.iter().map(timed).collect::<Outcome<String>>()?);
        if let (true, Some((_, first))) = (is_profiled, inputs.first()) {
            let profiler = device.profiler()?;
            work(first)?;
            println!("{}", profiler.finish().wait()?);
        }
    }
    Ok(())
}
