//! How long an amount of work takes.

/// Amounts and their seconds, both rising.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Curve(Vec<[f64; 2]>);

impl Curve {
    /// A fixed `latency`, and then so much each second.
    pub fn line(latency: f64, rate: f64) -> Self {
        Self(vec![[1.0, latency], [rate * 1e3, latency + 1e3]])
    }

    /// Through measured points. More work never takes less time, so a point above a later one was
    /// disturbed.
    pub fn through(mut points: Vec<[f64; 2]>) -> Option<Self> {
        for later in (1..points.len()).rev() {
            points[later - 1][1] = points[later - 1][1].min(points[later][1]);
        }
        let is_sound = points.as_flattened().iter().all(|n| n.is_finite() && *n > 0.0)
            && points.is_sorted_by(|a, b| a[0] < b[0]);
        (is_sound && !points.is_empty()).then_some(Self(points))
    }

    pub fn points(&self) -> &[[f64; 2]] {
        &self.0
    }

    pub fn seconds(&self, amount: f64) -> f64 {
        match self.0.partition_point(|point| point[0] < amount) {
            _ if amount == 0.0 => 0.0,
            0 => self.latency(),
            next if next == self.0.len() => amount / self.peak(),
            next => {
                let ([a, from], [b, to]) = (self.0[next - 1], self.0[next]);
                from + (to - from) * (amount - a) / (b - a)
            }
        }
    }

    /// The time of the least work.
    pub fn latency(&self) -> f64 {
        self.0[0][1]
    }

    /// The rate of the most.
    pub fn peak(&self) -> f64 {
        let [amount, seconds] = self.0[self.0.len() - 1];
        amount / seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_flat_then_joins_its_points_then_keeps_its_last_rate() {
        let curve =
            Curve::through(vec![[10.0, 2.0], [20.0, 9.0], [30.0, 4.0], [50.0, 5.0]]).unwrap();
        let times = [0.0, 1.0, 15.0, 20.0, 40.0, 200.0].map(|amount| curve.seconds(amount));
        assert_eq!(times, [0.0, 2.0, 3.0, 4.0, 4.5, 20.0]);
    }

    #[test]
    fn nonsense_makes_no_curve() {
        for points in [vec![], vec![[1.0, 0.0]], vec![[f64::NAN, 1.0]], vec![[2.0; 2], [1.0; 2]]] {
            assert_eq!(Curve::through(points), None);
        }
    }
}
