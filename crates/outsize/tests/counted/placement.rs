//! What `auto` decides, given a machine's profile.

use outsize::testing::Rates;
use outsize::{Array, Config, DType, Device, Result, explain, s};

use crate::common::is_own_process;
use crate::common::stand_in::Fault;
use crate::counted;
use crate::hardware::{CPU, Card, Fake, GPU};

/// So slow that a job which takes a test milliseconds is worth a GPU.
const SLOW_CPU: Rates = Rates { additions: 1e6, multiply_adds: 1e6, ..CPU };
const LEN: usize = 1 << 20;

/// On the host, and taking no memory until it is read.
fn zeros(shape: &[usize]) -> Result<Array> {
    Array::from_vec(vec![0_f32; shape.iter().product()], shape)
}

fn planned(x: &Array) -> Result<Device> {
    Ok(explain([x])?.stages.last().unwrap().device)
}

fn used(x: Result<Array>) -> Result<Device> {
    Ok(x?.eval()?.device().unwrap())
}

/// Runs a job that any guess would send to a GPU, checks it, and returns where it ran.
fn heavy() -> Result<Device> {
    let x = Array::arange(0, LEN, 1, None)?.astype(DType::Float32)?;
    let total = x.cos()?.abs()?.ceil()?.sum(..)?.eval()?;
    assert_eq!(total.item::<f32>()?, LEN as f32);
    Ok(total.device().unwrap())
}

/// Starts the GPU, as an earlier heavy job would have.
fn start(gpu: &Card) {
    outsize::testing::install(Box::leak(Box::new(gpu.stand_in())));
}

/// Runs `body` on a machine with one GPU, which is started.
fn on_started(rates: Rates, body: impl FnOnce(Device) -> Result<()>) {
    let gpu = Card { rates: Some(rates), ..Card::new(Device::Cuda) };
    start(&gpu);
    Fake::run(CPU, std::slice::from_ref(&gpu), |_| body(gpu.info.id));
}

#[test]
fn small_and_cheap_jobs_ask_no_driver() {
    if !is_own_process(&[]) {
        return;
    }
    Fake::run(CPU, &[Card::new(Device::Cuda)], |machine| {
        for shape in [[5, 5], [621, 1176], [8192, 8192]] {
            let (a, b) = (zeros(&shape)?, zeros(&shape)?);
            assert_eq!(used(a.ravel()?.matmul(&b.ravel()?))?, Device::Cpu);
            assert_eq!(used(a.multiply(b))?, Device::Cpu);
        }
        assert_eq!(machine.events(""), [""; 0]);
        Ok(())
    });
}

#[test]
fn on_first_use_only_heavy_jobs_go_to_the_gpu() {
    let gpu = Card::new(Device::Cuda);
    Fake::run(CPU, std::slice::from_ref(&gpu), |machine| {
        let product = |shape: &[usize]| zeros(shape)?.multiply(zeros(shape)?);
        let square = |side| zeros(&[side, side])?.matmul(&zeros(&[side, side])?);
        for x in [
            product(&[5, 5])?,
            product(&[621, 1176])?,
            product(&[1 << 26])?.sum(..)?,
            square(1000)?,
        ] {
            assert_eq!(planned(&x)?, Device::Cpu, "{x:?}");
        }
        assert_eq!(machine.events("start"), [""; 0]);

        let points = zeros(&[20_000, 12])?;
        let offsets = points.expand_dims(0)?.subtract(points.expand_dims(1)?)?;
        assert_eq!(planned(&offsets.square()?.sum(2)?.sqrt()?.sum(..)?)?, gpu.info.id);
        assert_eq!(planned(&square(6000)?)?, gpu.info.id);
        // It is worth a GPU that has been started, and a cheap pass still is not.
        assert_eq!(planned(&square(1000)?)?, gpu.info.id);
        assert_eq!(planned(&product(&[1 << 26])?.sum(..)?)?, Device::Cpu);
        Ok(())
    });
}

#[test]
fn the_profiles_decide_between_gpus() {
    let card = |rates| Card { rates: Some(rates), ..Card::new(Device::OpenCl) };
    let cards = [
        card(Rates { additions: 1e11, multiply_adds: 1e14, ..GPU }),
        card(Rates { multiply_adds: 1e11, ..GPU }),
        card(Rates { link: 1e6, multiply_adds: 1e15, additions: 1e15, ..GPU }),
    ];
    cards.iter().for_each(start);
    Fake::run(CPU, &cards, |_| {
        let x = zeros(&[3000, 3000])?;
        assert_eq!(planned(&x.matmul(&x)?)?, cards[0].info.id);
        assert_eq!(planned(&x.pow(&x)?.pow(&x)?)?, cards[1].info.id);
        Ok(())
    });
}

#[test]
fn the_way_back_counts_only_if_the_host_wants_the_values() {
    on_started(Rates { link: 5e9, ..GPU }, |_| {
        let launches = |read: fn(&Array) -> Result<()>| {
            let column = zeros(&[1000, 1])?;
            Ok(counted(|| read(&column.add(column.transpose()?)?.ravel()?))?.1.gpu_launches)
        };
        let ways = [
            |x: &Array| x.eval().map(drop),
            |x: &Array| x.to_vec::<f32>().map(drop),
            |x: &Array| x.to_device(Device::Cpu).map(drop),
        ];
        assert_eq!(ways.map(launches).into_iter().collect::<Result<Vec<_>>>()?, [1, 0, 0]);
        Ok(())
    });
}

#[test]
fn data_moves_once_staying_has_cost_as_much_and_fresh_data_never() {
    on_started(GPU, |gpu| {
        let places = |step: &mut dyn FnMut() -> Result<Array>| -> Result<String> {
            let letter = |device| if device == Device::Cpu { 'c' } else { 'G' };
            (0..6).map(|_| used(step()).map(letter)).collect()
        };
        let reused = zeros(&[16 * LEN])?;
        assert_eq!(places(&mut || reused.max(..))?, "ccGGGG");
        assert_eq!(places(&mut || zeros(&[16 * LEN])?.max(..))?, "cccccc");

        let mut state = zeros(&[16 * LEN])?;
        let mut step = || state.add(1).inspect(|next| state = next.clone());
        assert_eq!(places(&mut step)?, "cGGGGG");
        assert!(state.equal(6)?.all(..)?.item::<bool>()?);

        let tiny = zeros(&[5, 5])?.to_device(gpu)?;
        assert!(places(&mut || tiny.add(1))?.ends_with("cccc"));
        Ok(())
    });
}

#[test]
fn slices_move_once_they_have_paid_for_the_whole_and_what_cannot_stay_never_does() {
    on_started(GPU, |gpu| {
        let x = zeros(&[16, LEN])?;
        let epoch =
            || (0..16).map(|row| used(x.slice(s![row])?.max(..))).collect::<Result<Vec<_>>>();
        assert_eq!(epoch()?, [Device::Cpu; 16]);
        (0..3).try_for_each(|_| epoch().map(drop))?;
        let (places, moved) = counted(epoch)?;
        assert_eq!((places, moved.bytes_uploaded), (vec![gpu; 16], 0));

        let x = zeros(&[64, LEN])?;
        let _small = Config::new().device_memory(16 << 20).apply()?;
        for _ in 0..8 {
            assert_eq!(used(x.max(..))?, Device::Cpu);
        }
        Ok(())
    });
}

#[test]
fn a_loop_of_assignments_moves_and_then_stays() {
    on_started(GPU, |_| {
        let mut u = zeros(&[4 * LEN])?;
        let mut step = || {
            let next = u.slice(s![..-1])?.add(1)?;
            u.assign(s![1..], next)
        };
        let mut steps = |count| (0..count).try_for_each(|_| step());
        steps(6)?;
        let ((), moved) = counted(|| steps(4))?;
        assert_eq!((moved.bytes_uploaded, moved.bytes_downloaded, moved.gpu_launches), (0, 0, 4));
        assert_eq!(u.slice(s![8..12])?.to_vec::<f32>()?, [8.0, 9.0, 10.0, 10.0]);
        Ok(())
    });
}

#[test]
fn a_small_write_does_not_throw_away_a_large_copy() {
    on_started(GPU, |gpu| {
        let mut u = zeros(&[16 * LEN])?;
        let (totals, moved) = counted(|| {
            let step = |at| u.assign(s![at], 1).and_then(|()| u.sum(..)?.item::<f32>());
            (0..8).map(step).collect::<Result<Vec<_>>>()
        })?;
        assert_eq!(totals, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
        assert_eq!((u.device(), moved.bytes_uploaded / LEN), (Some(gpu), 64));
        Ok(())
    });
}

#[test]
fn a_concatenation_too_survives_a_gpu_that_fails_late() {
    let mut cards = twins();
    cards[0].fault = Some(Fault::Finishing);
    Fake::run(SLOW_CPU, &cards, |machine| {
        planned(&zeros(&[1])?.abs()?)?;
        let part = Array::arange(0, LEN / 8, 1, None)?.add(1)?;
        assert_eq!(Array::concat(&vec![part; 9], 0)?.to_vec::<i64>()?[LEN], 1);
        assert_eq!((machine.events("start").len(), machine.events("notice").len()), (1, 1));
        Ok(())
    });
}

#[test]
fn many_jobs_together_repay_starting_a_gpu() {
    let gpu = Card::new(Device::Cuda);
    // Each takes it about 50 ms.
    let cpu = Rates { additions: 5e8, ..CPU };
    Fake::run(cpu, std::slice::from_ref(&gpu), |machine| {
        planned(&zeros(&[1])?.abs()?)?;
        let places = (0..20).map(|_| heavy()).collect::<Result<Vec<_>>>()?;
        let on_cpu = places.iter().take_while(|&&device| device == Device::Cpu).count();
        assert!(
            (4..12).contains(&on_cpu) && !places[on_cpu..].contains(&Device::Cpu),
            "{places:?}"
        );
        assert_eq!(machine.events("start").len(), 1);
        Ok(())
    });
}

/// Runs two heavy jobs, and returns where the last ran, the devices compared, and the notices.
fn outcome(cards: &[Card]) -> (Device, Vec<Device>, Vec<String>) {
    let mut found = None;
    Fake::run(SLOW_CPU, cards, |machine| {
        let estimates = explain([&zeros(&[1])?.abs()?])?.stages.remove(0).estimates;
        let compared = estimates.iter().map(|estimate| estimate.device).collect();
        found = Some((heavy().and_then(|_| heavy())?, compared, machine.events("notice")));
        Ok(())
    });
    found.unwrap()
}

fn twins() -> [Card; 2] {
    let (cuda, mut opencl) = (Card::new(Device::Cuda), Card::new(Device::OpenCl));
    opencl.info.same_as = Some(cuda.info.id);
    [cuda, opencl]
}

#[test]
fn a_gpu_counts_once_and_an_opencl_cpu_never() {
    let mut emulated = Card::new(Device::OpenCl);
    emulated.info.is_gpu = false;
    assert_eq!(outcome(&[emulated]), (Device::Cpu, vec![Device::Cpu], vec![]));

    let cards = twins();
    assert_eq!(outcome(&cards), (cards[0].info.id, vec![Device::Cpu, cards[0].info.id], vec![]));
    let cards = twins();
    start(&cards[1]);
    assert_eq!(outcome(&cards), (cards[1].info.id, vec![Device::Cpu, cards[1].info.id], vec![]));
}

#[test]
fn without_nvrtc_the_gpu_is_used_through_opencl_after_one_notice() {
    let mut cards = twins();
    cards[0].info.problem = Some("install NVRTC".into());
    let ([cuda, opencl], (device, _, notices)) =
        ([0, 1].map(|n| cards[n].info.id), outcome(&cards));
    assert_eq!(device, opencl);
    assert_eq!(notices, [format!("notice: using {opencl} in place of {cuda}: install NVRTC")]);
}

#[test]
fn a_broken_gpu_costs_one_notice_and_no_result() {
    let card = || Card::new(Device::Cuda);
    let mut unlisted = card();
    unlisted.info.problem = Some("the driver is too old".into());
    for (cards, cause) in [
        (vec![unlisted], "too old"),
        (vec![Card { starts: false, ..card() }, Card { starts: false, ..card() }], "did not start"),
        (vec![Card { fault: Some(Fault::Launching), ..card() }], "Launching"),
        (vec![Card { fault: Some(Fault::Finishing), ..card() }], "Finishing"),
        (vec![Card { fault: Some(Fault::Launching), rates: None, ..card() }], "Launching"),
    ] {
        let (device, _, notices) = outcome(&cards);
        assert!(
            device == Device::Cpu && notices.len() == 1 && notices[0].contains(cause),
            "{notices:?}"
        );
    }
}

#[test]
fn a_gpu_without_float64_is_given_only_float32() {
    let mut gpu = Card::new(Device::OpenCl);
    gpu.info.limits.as_mut().unwrap().has_float64 = false;
    Fake::run(SLOW_CPU, std::slice::from_ref(&gpu), |_| {
        let stage = explain([&Array::ones(&[LEN], DType::Float64)?.exp()?])?.stages.remove(0);
        assert!(stage.device == Device::Cpu && stage.reason.contains("lacks float64"), "{stage}");
        assert_eq!(heavy()?, gpu.info.id);
        Ok(())
    });
}

#[test]
fn an_unknown_gpu_is_measured_once_and_remembered_only_if_it_had_room() {
    for (budget, remembered) in [(1 << 30, 1), (64 << 20, 0), (64 << 10, 0)] {
        let gpu = Card { rates: None, ..Card::new(Device::Cuda) };
        Fake::run(SLOW_CPU, std::slice::from_ref(&gpu), |machine| {
            let _budget = Config::new().device_memory(budget).apply()?;
            let x = Array::ones(&[LEN], DType::Float32)?.exp()?.sum(..)?;
            let (stage, counts) = counted(|| Ok(explain([&x])?.stages.remove(0)))?;
            assert_eq!(stage.estimates[1].is_measured, budget > 1 << 20);
            assert_eq!(
                (counts.launches, counts.bytes_uploaded, counts.bytes_downloaded),
                (0, 0, 0)
            );
            assert_eq!(heavy()?, gpu.info.id);
            assert_eq!(machine.events("remember").len(), remembered);
            Ok(())
        });
    }
}

#[test]
fn a_gpu_takes_the_routines_that_repay_it_and_that_it_has_a_library_for() {
    for fault in [None, Some(Fault::NoCufft)] {
        let mut gpu = Card { fault, ..Card::new(Device::Cuda) };
        gpu.info.limits.as_mut().unwrap().compute_capability = Some((9, 0));
        start(&gpu);
        Fake::run(SLOW_CPU, std::slice::from_ref(&gpu), |_| {
            let (x, id) = (zeros(&[1 << 16])?, gpu.info.id);
            let transform = || outsize::fft::rfft(&x, 0);
            assert_eq!((used(x.sort(0))?, used(zeros(&[9])?.sort(0))?), (id, Device::Cpu));
            let expected = if fault.is_some() { Device::Cpu } else { id };
            assert_eq!(used(transform())?, expected);

            let _named = Config::new().device(id).apply()?;
            let stage = explain([&transform()?])?.stages.remove(0);
            assert_eq!(stage.reason.ends_with("lacks cuFFT"), fault.is_some(), "{}", stage.reason);
            assert_eq!(used(transform())?, expected);
            Ok(())
        });
    }
}
