//! Seeded properties of the parsers.

use gkehook::kubernetes::kubeconfig;
use gkehook::kubernetes::objects::{manifest, selection};
use gkehook::kubernetes::readiness::{Goal, State};
use gkehook::kubernetes::requirement::Api;
use gkehook::kubernetes::resource::KindName;
use gkehook::kubernetes::version::Version;
use proptest::prelude::*;
use serde_json::json;

use super::readiness::judge;

proptest! {
    #![proptest_config(crate::support::seeded())]

    #[test]
    fn versions_order_by_number(a: [u8; 3], b: [u8; 3], suffix in "(|-gke\\.[0-9]{1,4}|\\+k3s1|-eks-a1b2)") {
        let version = |[x, y, z]: [u8; 3]| format!("v{x}.{y}.{z}{suffix}").parse::<Version>().unwrap();
        prop_assert_eq!(version(a).cmp(&version(b)), a.cmp(&b));
        prop_assert_eq!(version(a).to_string().parse::<Version>().unwrap(), version(a));
    }

    #[test]
    fn an_api_reads_back_as_it_is_shown(text in "(v1|core|apps|a\\.io|/|/|v2beta1|Pod|\\.\\.|é){0,6}") {
        if let Ok(api) = text.parse::<Api>() {
            prop_assert_eq!(api.to_string().parse::<Api>().unwrap(), api);
        }
    }

    #[test]
    fn a_kind_reads_back_as_it_is_shown(text in "[a-z]{1,8}(\\.v[12](beta1)?)?(\\.[a-z]{2,5}){0,3}") {
        prop_assert_eq!(KindName::typed(&text).to_string(), text);
    }

    #[test]
    fn no_accepted_name_can_leave_its_path_segment(words in prop::collection::vec("[a/.,%? é]{0,6}", 0..4)) {
        for reference in selection::references(&words).unwrap_or_default() {
            let name = reference.name.unwrap_or(reference.kind.name);
            prop_assert!(!name.contains(['/', '%']) && !["", ".", ".."].contains(&name.as_str()));
        }
    }

    #[test]
    fn a_jsonpath_finds_the_field_that_it_names(key in "[a-z][a-z./é-]{0,12}", value in "[a-z=}][a-z=.}]{0,8}") {
        let goal = format!("jsonpath={{.data.{}}}={value}", key.replace('.', "\\."));
        let with = |value: &str| json!({ "metadata": {}, "data": { &key: value } });
        let goals = [goal.parse::<Goal>().unwrap()];
        prop_assert_eq!(judge("ConfigMap", &with(&value), &goals), State::Ready);
        prop_assert_ne!(judge("ConfigMap", &with("0"), &goals), State::Ready);
    }

    #[test]
    fn no_jsonpath_finds_a_value_that_is_not_there(path in r#"(\.a|\.\.|\[|\]|\[-9\]|\[1:\]|\[\*\]|\[\?\(@|\)\]|==|'|\{|\}|é|9223372036854775807| ){0,8}"#) {
        if let Ok(goal @ Goal::Field { value: Some(_), .. }) = format!("jsonpath={path}=absent").parse() {
            let object = json!({ "metadata": {}, "a": [{ "a": [1, null] }, "a"] });
            prop_assert_ne!(judge("ConfigMap", &object, &[goal]), State::Ready);
        }
    }

    #[test]
    fn damaged_yaml_is_never_quoted(before in "[a: \n\\[\\]{}'\"#|-]{0,12}", after in "[a: \n\\[\\]{}'\"#|-]{0,12}") {
        let text = format!("users:\n- user:{before}\n    token: MARKER\n{after}");
        for error in [kubeconfig::parse(&text).err(), manifest::parse(&text).err()].into_iter().flatten() {
            let message = format!("{error:#}");
            prop_assert!(!message.contains("MARKER"), "{}", message);
        }
    }
}
