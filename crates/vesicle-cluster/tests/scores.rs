//! The scores against values worked out by hand.

use vesicle_cluster::Scores;

#[test]
fn a_split_group_scores_as_the_formulas_say() {
    // Of 6 pairs, 2 are together in truth and 1 of those is found; the entropies are ln 2 × (1, 1.5).
    let Scores { ari, nmi, rand } = Scores::new(&["a", "a", "b", "b"], &[0, 0, 1, 2]);
    for (found, expected) in [(ari, 4.0 / 7.0), (nmi, 0.8), (rand, 5.0 / 6.0)] {
        assert!((found - expected).abs() < 1e-12, "{found}, not {expected}");
    }
}

#[test]
fn trivial_labellings_have_scores() {
    let perfect = Scores { ari: 1.0, nmi: 1.0, rand: 1.0 };
    assert_eq!(Scores::new(&[1], &[2]), perfect);
    assert_eq!(Scores::new(&[1, 1], &[2, 2]), perfect);
    assert_eq!(Scores::new(&[1, 2, 3], &[3, 1, 2]), perfect);
    assert_eq!(Scores::new(&[1, 1], &[1, 2]), Scores { ari: 0.0, nmi: 0.0, rand: 0.0 });
}
