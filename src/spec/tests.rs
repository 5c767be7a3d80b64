//! Any one field with any odd value, through every step from the configuration to the store.

use serde_json::{Value, json};

use super::examples::{self, filled};
use super::shape::Shape;
use super::*;
use crate::release::KOPS_1_36;

/// Every spec that has just one leaf, set to one of the values that `odd` gives for its shape.
fn single_leaves(shape: Shape, odd: &mut impl FnMut(Shape) -> Value) -> Vec<Value> {
    match shape {
        Shape::Optional(inner) => single_leaves(*inner, odd),
        Shape::List(item) => single_leaves(*item, odd).into_iter().map(|it| json!([it])).collect(),
        Shape::Map(value) => {
            single_leaves(*value, odd).into_iter().map(|it| json!({"node": it})).collect()
        }
        Shape::Struct([]) => vec![json!({})],
        Shape::Struct(fields) => (fields.iter())
            .flat_map(|field| {
                single_leaves(field.shape, odd).into_iter().map(|it| json!({field.json: it}))
            })
            .collect(),
        leaf => vec![odd(leaf)],
    }
}

fn variants<T: SpecValue>(base: &T) -> Vec<T> {
    let texts = ["é", "/", "a=b", "::/0", "0.0.0.0/0", "255.255.255.255/32", "s3://b", "1.2", "-1"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut odd = |shape| match shape {
        Shape::String => random.choice(texts).into(),
        Shape::Integer => random.choice([-1, 1, i32::MAX, i32::MIN]).into(),
        shape => filled(shape),
    };
    let with_leaf = |leaf| {
        let mut spec = base.to_json();
        unset::merge(&mut spec, leaf);
        T::from_json(&spec).unwrap()
    };
    single_leaves(T::SHAPE, &mut odd).into_iter().map(with_leaf).collect()
}

#[test]
fn a_cluster_is_refused_or_comes_back_from_the_store_unchanged() {
    let (base, facts) = (examples::cluster("{}"), examples::facts());
    let specs = variants(&base.spec);
    let (all, mut accepted) = (specs.len(), 0);
    for spec in specs {
        let configured = Cluster { spec, ..base.clone() };
        if !validate::cluster(&configured).is_empty() {
            continue;
        }
        let Ok(stored) = stored::for_store(&configured, "s3://b/a", None, &facts) else { continue };
        let read = v1alpha2::read_cluster(&v1alpha2::write_cluster(&stored)).unwrap();
        assert_eq!(stored::as_configured(&read, &configured), configured);
        let previous = stored::Previous { configured: &configured, stored: &read };
        let again = stored::for_store(&configured, "s3://b/a", Some(previous), &facts).unwrap();
        assert_eq!(v1alpha2::write_cluster(&again), v1alpha2::write_cluster(&stored));
        accepted += 1;
    }
    assert!(accepted * 2 > all, "only {accepted} of {all} were accepted");
}

#[test]
fn a_group_comes_back_from_the_store_unchanged() {
    let (base, facts) = (examples::group("g", "{}"), examples::facts());
    let cluster = complete::cluster(&examples::cluster("{}"), &[], &KOPS_1_36, &facts).unwrap();
    for spec in variants(&base.spec) {
        let group = InstanceGroup { spec, ..base.clone() };
        assert_eq!(v1alpha2::read_group(&v1alpha2::write_group(&group)).unwrap(), group);
        let Ok(completed) = complete::group(&group, &cluster, &KOPS_1_36, &facts) else { continue };
        let later = validate::group_in_cluster(&completed, &cluster, &facts);
        assert!(validate::group(&group).iter().all(|problem| later.contains(problem)));
    }
}
