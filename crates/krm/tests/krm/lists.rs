//! Files that hold a `List`, and resources with only a `generateName`.

use crate::{Package, mutators, pod, script};

const LIST: &str = "\
# Two maps.
apiVersion: v1
kind: ConfigMapList
items:
# The first.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: a
    namespace: dock # stays
- metadata: {name: b, namespace: dock}
";
const MOVE: &str = "{image: set-namespace, configMap: {namespace: harbour}}";

fn rendered(file: &str, text: &str, steps: &str) -> Package {
    let package = Package::new(&[("Kptfile", &mutators(steps)), (file, text)]);
    package.render("--allow-exec").exits(0, "Successfully");
    package
}

#[test]
fn members_are_edited_in_place_by_any_executor() {
    let empty = "apiVersion: v1\nkind: List\nitems: []\n";
    let text = format!(
        "{empty}---\n{}  namespace: dock\n---\n{LIST}---\n{}  namespace: dock\n",
        pod("p"),
        pod("q")
    );
    let by_script = script(
        "def main():\n  for r in items[1:]:\n    r['metadata']['namespace'] = 'harbour'\nmain()",
    );
    for step in [MOVE, &by_script, "{exec: 'sed s/dock/harbour/'}"] {
        let package = rendered("list.yaml", &text, step);
        assert_eq!(
            package.read("list.yaml"),
            text.replace("dock", "harbour"),
            "{step}"
        );
    }
    assert_eq!(
        rendered("list.yaml", &text, "{exec: cat}").read("list.yaml"),
        text
    );
}

#[test]
fn a_selector_takes_one_member() {
    let package = rendered(
        "list.yaml",
        LIST,
        &MOVE.replace("}}", "}, selectors: [{name: b}]}"),
    );
    assert_eq!(package.read("list.yaml"), LIST.replace("dock}", "harbour}"));
}

#[test]
fn a_list_loses_and_gains_members() {
    let keep = |names: &str| {
        script(&format!(
            "ctx.resource_list['items'] = [r for r in items if r['metadata']['name'] in {names}]"
        ))
    };
    let package = rendered("list.yaml", LIST, &keep("['p', 'a']"));
    assert_eq!(
        package.read("list.yaml"),
        LIST.replace("- metadata: {name: b, namespace: dock}\n", "")
    );
    assert!(
        !rendered("list.yaml", LIST, &keep("['p']"))
            .path("list.yaml")
            .exists()
    );

    let add = |kind: &str| {
        let metadata =
            "{'name': 'c', 'annotations': {'internal.config.kubernetes.io/path': 'list.yaml'}}";
        let step = script(&format!(
            "items.append({{'apiVersion': 'v1', 'kind': '{kind}', 'metadata': {metadata}}})"
        ));
        rendered("list.yaml", LIST, &step).read("list.yaml")
    };
    // Like `b`, the new member takes its kind from the list.
    assert_eq!(
        add("ConfigMap"),
        format!("{LIST}- metadata:\n    name: c\n")
    );
    assert_eq!(add("Pod"), format!("{LIST}---\n{}", pod("c")));
}

#[test]
fn a_list_in_json_stays_json() {
    let member =
        r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "dock"}}"#;
    let text =
        format!("{{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [\n  {member}\n]}}\n");
    assert_eq!(
        rendered("list.json", &text, MOVE).read("list.json"),
        text.replace("dock", "harbour")
    );
}

#[test]
fn a_member_that_is_no_resource_is_refused_with_its_line() {
    let text = LIST.replace("name: b, ", "");
    let package = Package::new(&[("Kptfile", &mutators(MOVE)), ("list.yaml", &text)]);
    package.refuses("", "p/list.yaml:11:3");
}

#[test]
fn resources_with_only_a_generate_name_are_all_kept() {
    let job =
        "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: seed-\n  namespace: dock\n";
    let text = format!("{job}spec: {{a: 1}}\n---\n{job}spec: {{a: 2}}\n");
    let package = rendered(
        "jobs.yaml",
        &text,
        &format!("{MOVE}, {{exec: cat}}, {}", script("")),
    );
    assert_eq!(package.read("jobs.yaml"), text.replace("dock", "harbour"));
}

#[test]
fn a_list_is_a_config_only_if_it_has_a_name() {
    let list =
        "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: a}}\n";
    let kptfile = mutators("{image: upsert-resource, configPath: new.yaml}");
    let package = Package::new(&[("Kptfile", &kptfile), ("new.yaml", list)]);
    package.refuses("", "is a list with no name");
    package.write("new.yaml", &format!("{list}metadata: {{name: new}}\n"));
    package.render("").exits(0, "Successfully");
    assert!(package.read("pod_a.yaml").contains("name: a"));
}
