//! Real tools check the manual's snippets.

use crate::support::docs::snippets;
use crate::support::lab::{self, Terraform};
use crate::support::sandbox::{Run, Sandbox};

#[test]
fn terraform_validates_every_hcl_snippet() {
    let sandbox = Sandbox::new();
    let mut root = String::new();
    for (index, snippet) in snippets("hcl").iter().enumerate() {
        if snippet.starts_with("# terragrunt.hcl") {
            // Not Terraform's schema, so only its syntax can be checked.
            Run::of(
                sandbox
                    .command(lab::tool("terraform"), &["fmt", "-"])
                    .stdin_bytes(snippet.as_str()),
            )
            .succeeds();
            continue;
        }
        sandbox.write(&format!("root/{index}/main.tf"), snippet);
        let required =
            snippet.split("variable \"").skip(1).filter_map(|rest| rest.split('"').next());
        let inputs: String =
            required.map(|name| format!("{name} = terraform_data.unknown.output\n")).collect();
        root += &format!("module \"snippet_{index}\" {{\nsource = \"./{index}\"\n{inputs}}}\n");
    }
    sandbox.write(
        "root/main.tf",
        root + "resource \"terraform_data\" \"unknown\" { input = jsondecode(timestamp()) }\n",
    );
    let terraform = Terraform::new(&sandbox, "terraform", "root");
    terraform.init();
    terraform.run("validate").succeeds();
}

#[test]
fn each_shell_reads_its_snippets() {
    let sandbox = Sandbox::new();
    for snippet in snippets("sh") {
        Run::of(sandbox.command("/bin/sh", &["-n", "-c", &snippet])).succeeds();
    }
    sandbox.write("all.ps1", snippets("powershell").concat());
    lab::powershell(&sandbox, "$null = [scriptblock]::Create((Get-Content -Raw all.ps1))")
        .succeeds();
}

#[test]
fn actionlint_reads_the_workflow_snippets() {
    let sandbox = Sandbox::new();
    // The other YAML is a kubeconfig, which a portable test compares with what is written.
    for steps in snippets("yaml").iter().filter(|yaml| !yaml.starts_with("apiVersion")) {
        let steps: String = steps.lines().map(|line| format!("      {line}\n")).collect();
        let workflow =
            format!("on: push\njobs:\n  job:\n    runs-on: ubuntu-latest\n    steps:\n{steps}");
        Run::of(sandbox.command(lab::tool("actionlint"), &["-"]).stdin_bytes(workflow)).succeeds();
    }
}

#[test]
fn terraform_reads_every_fragment() {
    let sandbox = Sandbox::new();
    for (index, fragment) in snippets("terraform").iter().enumerate() {
        sandbox.write(&format!("{index}.tf"), fragment);
    }
    Run::of(sandbox.command(lab::tool("terraform"), &["fmt"])).succeeds();
}
