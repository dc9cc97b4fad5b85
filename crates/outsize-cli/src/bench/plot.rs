//! Draws rate against size, with a panel for each case and a colour for each device.

use std::error::Error;
use std::fs;
use std::path::Path;

use outsize::Device;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Measured;
use super::cases::Unit;
use super::sweep::{SWEPT, Series};
use crate::process::Failure;

const SIZE: (u32, u32) = (1200, 860);
/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];

/// A device, with its series and, unless only those were timed, its peaks.
type Drawn<'a> = (Device, &'a [Series], Option<&'a Measured>);

/// Refuses a bad name now, rather than after a minute of measuring.
pub fn check_destination(path: &Path) -> Result<(), Failure> {
    let refuse = |why: &str| Err(Failure::new(format!("cannot write {}: {why}", path.display())));
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    match path.extension() {
        _ if path.is_dir() => refuse("it is a folder"),
        _ if folder.is_some_and(|folder| !folder.is_dir()) => refuse("its folder does not exist"),
        Some(extension) if extension.eq_ignore_ascii_case("svg") => Ok(()),
        _ => refuse("the plot is SVG, so its name must end in .svg"),
    }
}

pub fn save(path: &Path, all: &[Measured], on_cpu: &[Series]) -> Result<(), Failure> {
    let mut devices: Vec<Drawn> =
        all.iter().map(|one| (one.device.id, &*one.series, Some(one))).collect();
    if devices.iter().all(|(device, ..)| *device != Device::Cpu) {
        devices.insert(0, (Device::Cpu, on_cpu, None));
    }
    let written = draw(&devices).and_then(|svg| Ok(fs::write(path, svg)?));
    written.map_err(|why| Failure::new(format!("cannot write {}: {why}", path.display())))
}

fn draw(devices: &[Drawn]) -> Result<String, Box<dyn Error>> {
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    for (area, name) in page.split_evenly((2, 2)).iter().zip(SWEPT) {
        panel(area, name, devices)?;
    }
    page.present()?;
    drop(page);
    Ok(svg)
}

fn panel(
    area: &DrawingArea<SVGBackend, Shift>,
    name: &str,
    devices: &[Drawn],
) -> Result<(), Box<dyn Error>> {
    let (mut lines, mut peaks) = (Vec::new(), Vec::new());
    for (&(device, series, measured), colour) in devices.iter().zip(COLOURS.into_iter().cycle()) {
        for series in series.iter().filter(|series| series.case.name == name) {
            let peak = match (series.with_copies, series.case.unit) {
                (false, _) => measured.and_then(|measured| {
                    let peak =
                        measured.operations.iter().find(|one| one.case.name == series.case.peak);
                    peak.map(|peak| ("peak", peak.rate()))
                }),
                (true, Unit::Bytes) => measured.map(|one| ("link", one.peaks.upload)),
                (true, Unit::Flops) => None,
            };
            peaks.extend(peak.map(|(what, rate)| (format!("{device} {what}"), rate / 1e9, colour)));
            lines.push((device, series, colour));
        }
    }
    let points = |series: &Series| -> Vec<_> {
        series.points.iter().map(|point| (point.elements as f64, point.rate / 1e9)).collect()
    };
    let all: Vec<_> = lines.iter().flat_map(|(_, series, _)| points(series)).collect();
    let bounds = |numbers: Vec<f64>| {
        numbers.into_iter().fold([f64::MAX, 0.0], |[low, high], n| [low.min(n), high.max(n)])
    };
    let [left, right] = bounds(all.iter().map(|point| point.0).collect());
    let [low, high] =
        bounds(all.iter().map(|point| point.1).chain(peaks.iter().map(|peak| peak.1)).collect());
    let (case, right) = (lines[0].1.case, right * 1.5);

    let mut chart = ChartBuilder::on(area)
        .caption(case.program, ("sans-serif", 20))
        .margin(14)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d((left..right).log_scale(), (low / 1.5..high * 3.0).log_scale())?;
    (chart.configure_mesh())
        .x_desc("elements in each input")
        .y_desc(case.unit.giga())
        .x_label_formatter(&|elements| format!("{:e}", elements.round()))
        .y_label_formatter(&|rate| format!("{}", *rate as f32))
        .label_style(("sans-serif", 14))
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .draw()?;
    for (number, (label, rate, colour)) in peaks.into_iter().enumerate() {
        chart.draw_series(DashedLineSeries::new(
            [(left, rate), (right, rate)],
            2,
            4,
            colour.into(),
        ))?;
        // Apart, since two peaks may be level.
        let at = (left * (right / left).powf(number as f64 % 5.0 * 0.15 + 0.01), rate);
        let style =
            ("sans-serif", 13).into_font().color(&colour).pos(Pos::new(HPos::Left, VPos::Bottom));
        chart.draw_series([Text::new(label, at, style)])?;
    }
    for (device, series, colour) in lines {
        let (style, label) = match series.with_copies {
            true => (colour.mix(0.45).stroke_width(2), format!("{device}, with copies")),
            false => (colour.stroke_width(3), device.to_string()),
        };
        let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style);
        chart
            .draw_series(LineSeries::new(points(series), style).point_size(2))?
            .label(label)
            .legend(key);
    }
    (chart.configure_series_labels())
        .position(SeriesLabelPosition::LowerRight)
        .label_font(("sans-serif", 14))
        .background_style(WHITE.mix(0.8))
        .draw()?;
    Ok(())
}
