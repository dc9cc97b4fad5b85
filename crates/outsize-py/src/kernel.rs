//! A user's kernel. `_kernel.py` says how each array is passed, and writes the results back.

use std::path::PathBuf;

use outsize::front::Reading;
use outsize::kernel::{self, Advice, Finding, Launch, Role};
use outsize::{DType, Device, Scalar};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::array::Array;
use crate::record::{Record, record, records};
use crate::{dtype, engine, settings};

#[pyclass(frozen, module = "outsize._native")]
pub struct Kernel(outsize::Kernel);

/// The grid and the block, or else only the threads; and the bytes of shared memory.
#[derive(FromPyObject)]
struct Shape([usize; 3], Option<[usize; 3]>, usize);

impl Shape {
    fn launch(self, budget: Option<u64>) -> Launch {
        let Self(outer, block, shared_bytes) = self;
        let launch =
            block.map_or_else(|| Launch::threads(outer), |block| Launch::new(outer, block));
        budget.into_iter().fold(launch.shared_bytes(shared_bytes), Launch::budget)
    }
}

enum Passed {
    Input(Py<Array>),
    InOut(Py<Array>),
    Output(Py<Array>),
    Value(kernel::Argument),
}

impl Passed {
    /// A pair of a role and an array, or else a value.
    fn new(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let typed = |(number, dtype): (Scalar, DType)| kernel::Argument::scalar_of(number, dtype);
        Ok(Self::Value(if let Ok((role, x)) = object.extract::<(String, Py<Array>)>() {
            return Ok(match role.as_str() {
                "in" => Self::Input(x),
                "out" => Self::Output(x),
                _ => Self::InOut(x),
            });
        } else if let Some(number) = dtype::plain_number(object)? {
            kernel::Argument::number(number)
        } else if let Some(number) = dtype::numpy_number(object)? {
            typed(number).map_err(|why| engine::raise(object.py(), why))?
        } else if let Ok(bytes) = object.cast::<PyBytes>() {
            kernel::Argument::bytes(bytes.as_bytes())
        } else if object.is_none() {
            kernel::Argument::null()
        } else {
            let class = object.get_type().name()?;
            return Err(PyTypeError::new_err(format!("a kernel cannot be passed a {class}")));
        }))
    }

    fn read(&self, reading: &mut Reading) -> outsize::Result<kernel::Argument> {
        Ok(match self {
            Self::Input(x) => kernel::Argument::input(&reading.read(&x.get().handle)?),
            Self::InOut(x) => kernel::Argument::inout(&reading.read(&x.get().handle)?),
            Self::Output(x) => {
                kernel::Argument::output(x.get().handle.shape(), x.get().handle.dtype())
            }
            Self::Value(value) => value.clone(),
        })
    }
}

/// Calls `work` in the engine, with the values that the `arguments` have now.
fn with_arguments<T: Send>(
    py: Python<'_>,
    device: Device,
    arguments: &[Bound<'_, PyAny>],
    work: impl FnOnce(&[kernel::Argument]) -> outsize::Result<T> + Send,
) -> PyResult<T> {
    let passed = arguments.iter().map(Passed::new).collect::<PyResult<Vec<_>>>()?;
    engine::run(py, device, || {
        let mut reading = Reading::default();
        let arguments = passed.iter().map(|one| one.read(&mut reading));
        let outcome = work(&arguments.collect::<outsize::Result<Vec<_>>>()?)?;
        reading.end(&[]).map(|()| outcome)
    })
}

fn device_of(py: Python<'_>, arrays: &[Py<Array>]) -> PyResult<Device> {
    settings::device_for(py, arrays.iter().map(|x| x.get().device))
}

#[pymethods]
impl Kernel {
    #[new]
    fn new(source: &Bound<'_, PyAny>, name: Option<&str>, options: Vec<String>) -> PyResult<Self> {
        let kernel = match source.extract::<String>() {
            Ok(text) => outsize::Kernel::new(text, name),
            Err(_) => {
                let path: PathBuf = source.extract()?;
                engine::detach(source.py(), || outsize::Kernel::load(path, name))?
            }
        };
        Ok(Self(kernel.compiler_options(options)))
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }

    fn roles(
        &self,
        py: Python<'_>,
        arrays: Vec<Py<Array>>,
        is_for_check: bool,
    ) -> PyResult<Vec<&'static str>> {
        let roles = engine::run(py, device_of(py, &arrays)?, || self.0.roles(is_for_check))?;
        let name = |role| match role {
            Role::Number => "number",
            Role::PointerToConst => "pointer to const",
            Role::Pointer => "pointer",
            Role::Unknown => "unknown",
        };
        Ok(roles.into_iter().map(name).collect())
    }

    fn launch<'py>(
        &self,
        py: Python<'py>,
        arrays: Vec<Py<Array>>,
        arguments: Vec<Bound<'py, PyAny>>,
        shape: Shape,
        budget: Option<u64>,
    ) -> Record<'py> {
        let (device, launch) = (device_of(py, &arrays)?, shape.launch(budget));
        let launched = with_arguments(py, device, &arguments, |all| self.0.launch(&launch, all))?;
        let results = launched.results.into_iter().map(|result| Array::new(result.into(), device));
        record!(py, launched.plan => warnings, parameters;
            results: results.collect::<Vec<_>>(),
            printed: String::from_utf8_lossy(&launched.printed),
        )
    }

    fn check<'py>(
        &self,
        py: Python<'py>,
        arguments: Vec<Bound<'py, PyAny>>,
        shape: Shape,
        budget: Option<u64>,
        is_quick: bool,
    ) -> Record<'py> {
        let launch = shape.launch(budget).quick(is_quick);
        let report = with_arguments(py, Device::Cpu, &arguments, |all| self.0.check(&launch, all))?;
        let finding = |finding: &Finding| {
            record!(py, finding => help;
                kind: finding.kind.to_string(),
                file: finding.place.as_ref().map(|place| &place.file),
                line: finding.place.as_ref().map(|place| place.line),
                related_lines: finding.related_lines(),
                message: finding.explanation(),
            )
        };
        let advice = |advice: &Advice| {
            record!(py, advice => message, help, factor;
                kind: advice.kind.to_string(),
                file: advice.place.as_ref().map(|place| &place.file),
                line: advice.place.as_ref().map(|place| place.line),
            )
        };
        let [grid, block] = [report.plan.grid, report.plan.block].map(|dim| (dim.x, dim.y, dim.z));
        record!(py, report => gaps;
            findings: records(&report.findings, finding)?,
            advice: records(&report.advice, advice)?,
            grid: grid,
            block: block,
            printed: String::from_utf8_lossy(&report.printed),
            warnings: &report.plan.warnings,
            _text: report.to_string(),
        )
    }
}
