//! Computing on demand, counters, devices, explanations and timings. `_tools.py` makes records of the dicts.

use outsize::front::{self, Handle};
use outsize::{Breakdown, Device, DeviceInfo, Error, ErrorKind, ExplainedStage};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::Array;
use crate::record::{Record, record, records};
use crate::{engine, settings};

#[pyfunction]
pub fn stats(py: Python<'_>) -> Record<'_> {
    let stats = engine::detach(py, || Ok(outsize::stats()))?;
    record!(py, stats => stages, tiles, launches, gpu_launches, kernels_compiled, kernels_loaded,
        bytes_stored, bytes_uploaded, bytes_downloaded, bytes_read, bytes_written, host_bytes,
        peak_host_bytes, device_bytes, peak_device_bytes)
}

#[pyfunction]
pub fn devices(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyDict>>> {
    let describe = |device: &DeviceInfo| {
        let limits = device.limits.as_ref();
        record!(py, device => name, memory, processors, driver, is_gpu, problem;
            id: device.id.to_string(),
            same_as: device.same_as.map(|other| other.to_string()),
            compute_capability: limits.and_then(|limits| limits.compute_capability),
        )
    };
    records(&engine::detach(py, || Ok(outsize::devices()))?, describe)
}

#[pyfunction]
pub fn explain(py: Python<'_>, arrays: Vec<Py<Array>>) -> Record<'_> {
    let device = settings::device_for(py, arrays.iter().map(|x| x.get().device))?;
    let explanation = engine::run(py, device, || {
        let wanted = arrays.iter().map(|x| x.get().handle.to_compute());
        outsize::explain(wanted.collect::<outsize::Result<Vec<_>>>()?.iter().flatten())
    })?;
    let describe = |stage: &ExplainedStage| {
        record!(py, stage => operations, reason, passes, tiles, bytes_moved, bytes_spilled;
            device: stage.device.to_string(),
            seconds: estimated_seconds(stage),
        )
    };
    let name = |&(device, bytes): &(Device, usize)| (device.to_string(), bytes);
    record!(py, explanation => ;
        stages: records(&explanation.stages, describe)?,
        peak_bytes: explanation.peak_bytes.iter().map(name).collect::<Vec<_>>(),
        text: explanation.to_string(),
    )
}

/// For all its passes, on the device that it runs on.
fn estimated_seconds(stage: &ExplainedStage) -> f64 {
    let own = stage.estimates.iter().find(|estimate| estimate.device == stage.device);
    own.map_or(0.0, |own| {
        own.setup.as_secs_f64() + (own.compute + own.transfer).as_secs_f64() * stage.passes as f64
    })
}

#[pyfunction]
pub fn timeit(py: Python<'_>, f: Py<PyAny>) -> Record<'_> {
    let call = |py: Python<'_>| {
        let arrays: Vec<Py<Array>> = f.call0(py)?.extract(py)?;
        let is_any_quick = arrays.iter().any(|x| x.get().handle.is_quick());
        evaluate(py, arrays).map(|()| is_any_quick)
    };
    let mut raised = None;
    let timing = engine::run(py, settings::device_for(py, [])?, || {
        front::timeit(|| {
            Python::attach(call).map_err(|exception| {
                raised = Some(exception);
                Error::new(ErrorKind::Cancelled, "the function raised an exception")
            })
        })
    });
    let timing = raised.map_or(timing, Err)?;
    let seconds = |times: Breakdown| {
        [times.total, times.compile, times.transfer, times.compute].map(|time| time.as_secs_f64())
    };
    record!(py, timing => runs, bytes, flops, share_of_peak;
        median: timing.median.as_secs_f64(),
        spread: timing.spread.as_secs_f64(),
        first: seconds(timing.first),
        warmed: seconds(timing.warmed),
        device: timing.device.to_string(),
        bound: timing.bound.to_string(),
        _text: timing.to_string(),
    )
}

#[pyfunction]
#[pyo3(signature = (*arrays))]
pub fn evaluate(py: Python<'_>, arrays: Vec<Py<Array>>) -> PyResult<()> {
    let mut groups: Vec<(Device, Vec<&Handle>)> = Vec::new();
    for array in arrays.iter().map(Py::get) {
        let device = settings::device_for(py, [array.device])?;
        match groups.iter_mut().find(|(own, _)| *own == device) {
            Some((_, group)) => group.push(&array.handle),
            None => groups.push((device, vec![&array.handle])),
        }
    }
    groups
        .iter()
        .try_for_each(|(device, group)| engine::run(py, *device, || Handle::evaluate(group)))
}
