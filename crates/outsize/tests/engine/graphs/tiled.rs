//! The same graphs, cut into small tiles and squeezed into small budgets.

use std::env;
use std::process::Command;

use outsize::{Config, DeviceInfo, stats};

use super::graph::Graph;
use super::{DEFAULT_SEEDS, check_all, chosen_seeds};
use crate::common::{backends_and_stand_in, note};

fn agrees(graph: &Graph, devices: &[DeviceInfo], config: &Config) -> Result<(), String> {
    devices.iter().try_for_each(|device| {
        let _in_force = config.clone().device(device.id).apply().unwrap();
        graph.check(device.id).map_err(|why| format!("on {}, {why}", device.id))
    })
}

/// Runs the calling test again, alone in a process with these variables, unless this is that process.
fn is_own_process(variables: &[(&str, &str)]) -> bool {
    if variables.iter().all(|(name, value)| env::var(name).is_ok_and(|set| set == *value)) {
        return true;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args(["--exact", &test]).envs(variables.iter().copied()).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    stderr.lines().for_each(note);
    assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}");
    false
}

fn check_random_graphs(what: &str) {
    let devices = backends_and_stand_in();
    check_all(chosen_seeds().unwrap_or(DEFAULT_SEEDS), Graph::random, |graph| {
        agrees(graph, &devices, &Config::new())
    });
    let counted = stats();
    note(format!("random graphs {what}: {} stages in {} tiles", counted.stages, counted.tiles));
    assert!(chosen_seeds().is_some() || counted.tiles > 5 * counted.stages);
}

#[test]
fn random_graphs_agree_in_tiles_of_4_kib() {
    if is_own_process(&[("OUTSIZE_TILE_LIMIT", "4KiB")]) {
        check_random_graphs("in tiles of 4 KiB");
    }
}

#[test]
fn random_graphs_agree_and_keep_within_budgets_smaller_than_their_arrays() {
    if is_own_process(&[("OUTSIZE_MEMORY", "24KiB"), ("OUTSIZE_DEVICE_MEMORY", "16KiB")]) {
        check_random_graphs("in budgets of 24 and 16 KiB");
        let counted = stats();
        assert!((1..=24 << 10).contains(&counted.peak_host_bytes), "{counted:?}");
        assert!(counted.peak_device_bytes <= 16 << 10 && counted.bytes_written > 0, "{counted:?}");
    }
}

/// Most graphs are smaller than a few KiB, and are cut only by this.
#[test]
fn small_random_graphs_agree_in_tiles_of_a_few_elements() {
    let (devices, config) = (backends_and_stand_in(), Config::new().tile_limit(96));
    let seeds = chosen_seeds().unwrap_or(DEFAULT_SEEDS);
    check_all(seeds, Graph::random, |graph| {
        if graph.largest_step() <= 1000 { agrees(graph, &devices, &config) } else { Ok(()) }
    });
}
