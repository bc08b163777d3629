//! Pareto fronts and crowding distances (Deb, Pratap, Agarwal and Meyarivan 2002). Every objective
//! is maximised.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rank {
    /// 0 is the best.
    pub front: usize,
    pub crowding: f64,
}

impl Rank {
    /// The better rank is the lesser.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.front.cmp(&other.front).then(other.crowding.total_cmp(&self.crowding))
    }
}

/// Among whom a point's neighbours are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crowding {
    WithinFronts,
    Overall,
}

pub fn rank(points: &[impl AsRef<[f64]>], crowding: Crowding) -> Vec<Rank> {
    let points = &points.iter().map(AsRef::as_ref).collect::<Vec<_>>();
    let mut ranks = vec![Rank::default(); points.len()];
    let fronts = fronts(points);
    for (front, members) in fronts.iter().enumerate() {
        members.iter().for_each(|&member| ranks[member].front = front);
    }
    let crowds = match crowding {
        Crowding::WithinFronts => fronts,
        Crowding::Overall => vec![fronts.concat()],
    };
    for mut members in crowds {
        for objective in 0..points[0].len() {
            add_distances(&mut ranks, &mut members, points, objective);
        }
    }
    ranks
}

/// Adds the gap between each member's two neighbours on one objective.
fn add_distances(ranks: &mut [Rank], members: &mut [usize], points: &[&[f64]], objective: usize) {
    let value = |member: usize| points[member][objective];
    members.sort_unstable_by(|&a, &b| value(a).total_cmp(&value(b)).then(a.cmp(&b)));
    let lowest = members[0];
    let highest = members[members.len() - 1];
    let range = value(highest) - value(lowest);
    // A flat objective has no ends to favour, and would give NaN.
    if range > 0.0 {
        ranks[lowest].crowding = f64::INFINITY;
        ranks[highest].crowding = f64::INFINITY;
        for trio in members.windows(3) {
            ranks[trio[1]].crowding += (value(trio[2]) - value(trio[0])) / range;
        }
    }
}

/// The points' places, in falling order of the first objective, and then of the next.
pub fn best_first(points: &[impl AsRef<[f64]>]) -> Vec<usize> {
    let mut order: Vec<_> = (0..points.len()).collect();
    order.sort_by(|&a, &b| {
        points[b].as_ref().partial_cmp(points[a].as_ref()).expect("no objective is NaN")
    });
    order
}

/// Taken best first, a point can be dominated only by those already placed, and the fronts that
/// dominate it come before those that do not. So a binary search finds its own.
fn fronts(points: &[&[f64]]) -> Vec<Vec<usize>> {
    let mut fronts: Vec<Vec<usize>> = Vec::new();
    for point in best_first(points) {
        let dominates = |&other: &usize| {
            points[other] != points[point]
                && points[other].iter().zip(points[point]).all(|(a, b)| a >= b)
        };
        // With up to two objectives, the newest of a front dominates this point if any of it does.
        let rivals = if points[point].len() <= 2 { 1 } else { usize::MAX };
        let front = fronts.partition_point(|front| front.iter().rev().take(rivals).any(dominates));
        match fronts.get_mut(front) {
            Some(front) => front.push(point),
            None => fronts.push(vec![point]),
        }
    }
    fronts
}
