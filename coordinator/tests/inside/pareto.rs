use neatris::evolution::pareto::{self, Crowding, Rank};
use neatris_shared::Seed;

fn rank(points: &[impl AsRef<[f64]>]) -> Vec<Rank> {
    pareto::rank(points, Crowding::WithinFronts)
}

/// Peels off one front after another, and looks up each point's neighbours from scratch.
fn brute_force<const N: usize>(points: &[[f64; N]]) -> Vec<Rank> {
    let dominates =
        |a: usize, b: usize| (0..N).all(|k| points[a][k] >= points[b][k]) && points[a] != points[b];
    let mut ranks = vec![Rank::default(); points.len()];
    let (mut left, mut number): (Vec<_>, _) = ((0..points.len()).collect(), 0);
    while !left.is_empty() {
        let front: Vec<_>;
        (front, left) = left.iter().partition(|&&b| !left.iter().any(|&a| dominates(a, b)));
        for &point in &front {
            let share = |k: usize| {
                let keys = || front.iter().map(|&other| (points[other][k], other));
                let values = || keys().map(|key| key.0);
                let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
                let own = (points[point][k], point);
                let above = keys()
                    .filter(|key| *key > own)
                    .fold(f64::INFINITY, |least, key| least.min(key.0));
                let below = keys()
                    .filter(|key| *key < own)
                    .fold(f64::NEG_INFINITY, |most, key| most.max(key.0));
                if range == 0.0 { 0.0 } else { (above - below) / range }
            };
            ranks[point] = Rank { front: number, crowding: (0..N).map(share).sum() };
        }
        number += 1;
    }
    ranks
}

fn agrees_on_random_points<const N: usize>() {
    for seed in 0..2_000 {
        let mut random = Seed(seed).random();
        // One value makes a flat objective, and a few make ties.
        let values: [usize; N] = std::array::from_fn(|_| random.pick(&[1, 2, 5, 1_000]));
        let points: Vec<_> = (0..1 + random.below(40))
            .map(|_| values.map(|count| random.below(count) as f64 / 3.0))
            .collect();
        assert_eq!(rank(&points), brute_force(&points), "seed {seed}");
    }
}

#[test]
fn ranks_agree_with_brute_force() {
    agrees_on_random_points::<2>();
    agrees_on_random_points::<3>();
}

#[test]
fn equal_points_share_a_front_and_have_no_distance() {
    assert_eq!(rank(&[[0.0, 7.0]; 4]), [Rank { front: 0, crowding: 0.0 }; 4]);
}

#[test]
fn a_chain_is_fronts_of_one() {
    let fronts: Vec<_> =
        rank(&[[1.0, 1.0], [3.0, 3.0], [2.0, 2.0]]).iter().map(|rank| rank.front).collect();
    assert_eq!(fronts, [2, 0, 1]);
}

#[test]
fn a_worked_front_has_debs_distances() {
    let crowding: Vec<_> = rank(&[[0.0, 8.0], [1.0, 4.0], [3.0, 2.0], [4.0, 0.0]])
        .iter()
        .map(|rank| rank.crowding)
        .collect();
    assert_eq!(crowding, [f64::INFINITY, 0.75 + 0.75, 0.75 + 0.5, f64::INFINITY]);
}
