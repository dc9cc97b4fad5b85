//! `outsize launch`

use outsize::{Array, Config, Device, ErrorKind};

use super::{ARGUMENTS, Call};
use crate::files::{Destination, WriteFlags};
use crate::json::Json;
use crate::process::{self, Failure};

const EXAMPLES: &str = "\
Examples:
  outsize launch scale.cu --grid 4 --block 256 'inout:f32[1000]=rand' f32=2.5 i32=1000
  outsize launch blur.cu --threads 640,480 in:image.npy 'out:f32[480,640]' -o blurred.npy --time";

/// Run a CUDA kernel on a GPU, or else in a simulator, and print or save what it wrote
#[derive(clap::Args)]
#[command(after_help = format!("{ARGUMENTS}\n\n{EXAMPLES}"))]
pub struct Launch {
    #[command(flatten)]
    call: Call,

    #[command(flatten)]
    writing: WriteFlags,

    /// Keep only the out or inout buffer of this parameter
    #[arg(long, value_name = "NAME")]
    result: Option<String>,

    /// Print the shape, the dtype and every element as JSON
    #[arg(long)]
    json: bool,

    /// Give the time of the copies and of the kernel, and the bandwidth reached
    #[arg(long)]
    time: bool,
}

impl Launch {
    pub fn run(self, config: &Config) -> Result<(), Failure> {
        let output = self.writing.destination(None)?;
        let output = output.as_ref();
        let settings = config.apply()?;
        let (arguments, positions) = self.call.arguments()?;
        let (kernel, launch) = (self.call.kernel()?, self.call.launch().timed(self.time));

        let plan = kernel.plan(&launch)?;
        let names: Vec<_> = positions.iter().filter_map(|&at| plan.parameters.get(at)).collect();
        // With the wrong number of arguments the names mean nothing, and the launch is refused.
        if arguments.len() == plan.parameters.len() {
            self.check_choice(&names, output)?;
        }
        if (settings.device(), plan.device) == (Device::Auto, Device::Cpu) {
            process::note("there is no usable CUDA GPU, so the kernel runs in the simulator");
        }
        self.call.announce(&plan);

        let launched = kernel.launch(&launch, &arguments).map_err(|why| match why.kind() {
            ErrorKind::Fault => Failure::new(format!(
                "{why}\nhelp: to look for the cause, run\n  {}",
                self.call.check_command(&plan)
            )),
            _ => why.into(),
        })?;
        self.remark(&launched.printed, output)?;
        let is_chosen = |(name, _): &(_, _)| self.result.as_ref().is_none_or(|it| it == *name);
        self.deliver(names.into_iter().zip(launched.results).filter(is_chosen).collect(), output)?;
        launched.times.map_or(Ok(()), |times| self.remark(format!("{times}\n").as_bytes(), output))
    }

    /// Prints what is no result: to stderr, if a program may be reading the result from stdout.
    fn remark(&self, text: &[u8], output: Option<&Destination<'_>>) -> Result<(), Failure> {
        let is_piped = self.json || output.is_some_and(|it| it.path.starts_with("/dev"));
        match text {
            [] => {}
            _ if is_piped => process::tell(String::from_utf8_lossy(text).trim_end()),
            _ => process::print(|out| out.write_all(text))?,
        }
        Ok(())
    }

    /// Fails unless the results with these `names` can be delivered as was asked.
    fn check_choice(
        &self,
        names: &[&String],
        output: Option<&Destination<'_>>,
    ) -> Result<(), Failure> {
        let list = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
        Err(Failure::new(match (&self.result, names, output) {
            (None, _, None) => return Ok(()),
            (_, [], _) => "there is no result: no ARG is an out or an inout buffer".into(),
            (Some(name), ..) if names.contains(&name) => {
                return output.map_or(Ok(()), |it| it.check(1));
            }
            (Some(name), ..) => format!("there is no result '{name}'; the results are {list}"),
            (None, [_, .., last], Some(output)) if !output.holds_several() => format!(
                "the results are {list}, and {} holds one array\n\
                 help: pick one, as with --result {last}, or save them as .npz, .mat, .h5 or .zarr",
                output.path.display()
            ),
            (None, _, Some(output)) => return output.check(names.len()),
        }))
    }

    fn deliver(
        &self,
        results: Vec<(&String, Array)>,
        output: Option<&Destination<'_>>,
    ) -> Result<(), Failure> {
        if let Some(output) = output {
            output.save(
                &results
                    .iter()
                    .map(|(name, array)| (Some(name.as_str()), array))
                    .collect::<Vec<_>>(),
            )?;
        }
        if self.json {
            let all = results.iter().map(|(_, array)| Json::array(array));
            let mut all = all.collect::<outsize::Result<Vec<_>>>()?;
            let json = if all.len() == 1 { all.remove(0) } else { Json::List(all) };
            process::print(|out| json.write(out).and_then(|()| writeln!(out)))?;
        } else if output.is_none() {
            for (name, array) in results {
                let text = array.to_text()?;
                process::print(|out| writeln!(out, "{name}:\n{text}"))?;
            }
        }
        Ok(())
    }
}
