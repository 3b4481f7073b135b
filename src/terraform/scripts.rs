//! The released scripts of the gcloud and GKE modules, known by their content.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use KubectlForm::{Cluster, Gateway, Impersonating, Token};
use Script::{
    CheckComponents, CheckEnv, DeleteDefaultResource, KubectlFleetWrapper, KubectlWrapper,
    WaitForCluster,
};

use crate::system::text;

/// No released script is nearly this long.
const LONGEST_SCRIPT: u64 = 16 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Script {
    CheckEnv,
    /// `GCLOUD_PATH a,b,c`
    CheckComponents,
    KubectlWrapper(KubectlForm),
    /// `MEMBERSHIP LOCATION PROJECT SERVICE_ACCOUNT|false COMMAND…`
    KubectlFleetWrapper,
    /// `NAMESPACE TYPE NAME`
    DeleteDefaultResource,
    /// `PROJECT NAME`, then `[LOCATION [SERVICE_ACCOUNT]]` if `located`. Others are ignored.
    WaitForCluster {
        located: bool,
    },
}

/// What a release of `kubectl_wrapper.sh` takes before the command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KubectlForm {
    /// `https://HOST TOKEN CA_BASE64`
    Token,
    /// `NAME LOCATION PROJECT INTERNAL_IP USE_EXISTING_CONTEXT`
    Cluster,
    /// As `Cluster`, then `[true SERVICE_ACCOUNT]`
    Impersonating,
    /// As `Cluster`, then `clusters` or `fleet memberships`, then `[true SERVICE_ACCOUNT]`
    Gateway,
}

impl Script {
    /// The gkehook command that takes the script's place.
    pub fn drop_in(self) -> &'static str {
        match self {
            CheckEnv => "check-env",
            CheckComponents => "check-components",
            KubectlWrapper(_) => "kubectl-wrapper",
            KubectlFleetWrapper => "kubectl-fleet-wrapper",
            DeleteDefaultResource => "delete-default-resource",
            WaitForCluster { .. } => "wait-for-cluster",
        }
    }
}

/// Which released script this is, with either line end. An edited copy is none.
pub fn identify(content: &[u8]) -> Option<Script> {
    let fingerprint = fingerprint(content);
    RELEASED.iter().find(|(known, _)| *known == fingerprint).map(|&(_, script)| script)
}

/// As `identify`. A file that cannot be read is none.
pub fn identify_file(path: &Path) -> Option<Script> {
    let mut content = Vec::new();
    File::open(path).ok()?.take(LONGEST_SCRIPT).read_to_end(&mut content).ok()?;
    identify(&content)
}

fn fingerprint(content: &[u8]) -> String {
    text::sha256(&text::decode(content).replace("\r\n", "\n"))
}

/// SHA-256 with LF line ends.
#[rustfmt::skip]
const RELEASED: &[(&str, Script)] = &[
    // gcloud 1.2.0 to 1.4.0
    ("ef6746c59f755b4b578d4ced5686d985f3e36687f01c2ed633d2bb6bc94c40b0", CheckComponents),
    // gcloud 1.4.1 to 3.1.0
    ("44d34008a92d99c3f213863f45795751c88a763e7f0b6bce5796ee7f957909f9", CheckComponents),
    // gcloud 3.1.1 to 4.0.0
    ("7154116cc44e78052857f56ecd27d4b59cfe1c3f9a0b85f194fdf530ed6ac889", CheckComponents),
    // gcloud 1.3.0 to 4.0.0
    ("e88ce5faad695ce7ba0b17b0a61e2acb3d9bf2154da40ded9603367a2a8f41fe", CheckEnv),
    // gcloud 3.3.0 to 3.4.0
    ("d4a279e9fac8470b4bbaf2c4a18e959481dff01f78f1755cba37035419fca0c0", KubectlFleetWrapper),
    // gcloud 3.4.1 to 4.0.0
    ("b322de50f631f1722a69057e086e5e1a4c376929b67bc867ba44e055258f02a2", KubectlFleetWrapper),
    // gcloud 1.1.0 to 1.3.0
    ("f4e7abadc82877b4c45a1ba59ef3f6f81c55e2005874cfa6e04fe5642029cfe7", KubectlWrapper(Token)),
    // gcloud 1.4.0 to 2.0.2
    ("b28fbb6dbf02d9e1f390e86256eb4e377d8df07e88f15a20becf616d89da1476", KubectlWrapper(Cluster)),
    // gcloud 2.0.3
    ("8fe599bf2c87fc7793e0b8fdd32a9d0dc7dd6ed101d162265f2b03b8897b1f27", KubectlWrapper(Cluster)),
    // gcloud 2.1.0 to 3.1.0
    ("e63a3195ee13ae47d0ca26418eda6479d92d740acc9d38517009146bf5f8b5bf", KubectlWrapper(Impersonating)),
    // gcloud 3.1.1 to 4.0.0
    ("75be8879f5c463a3adb9704ec2ffc5cf1824591ce5decadf5aa4f7ced92c3011", KubectlWrapper(Impersonating)),
    // gcloud 3.2.0
    ("fa442f35e3848683b0857f50e8f7630335247e5a6146c90a4738afb44675dc36", KubectlWrapper(Gateway)),
    // GKE 0.1.0 to 9.3.0
    ("a79fb37a46ae5a62ccb667bfe6e190150c411fe00cbb9f5057602dc605fa0986", DeleteDefaultResource),
    // GKE 1.0.0 to 1.0.1
    ("fa82ef53d6a46d87dcc168f14b2148cc09e81ab2813f5287597fa8d44a7ed723", DeleteDefaultResource),
    // GKE 9.4.0 to 12.1.0
    ("cb776f02f6b0d6b7c61da9731fcb81b434d8143473591dfeadc02636197e230c", DeleteDefaultResource),
    // GKE 12.2.0 to 44.2.0
    ("5bac26f191dd45265f9873829584d1cae84311d8440020ff96f770ab770110b9", DeleteDefaultResource),
    // GKE 0.1.0 to 0.3.0
    ("181dbd671f898b871f75f01ea2223b4099db4ec8dd471151381bed3ca7f72cda", KubectlWrapper(Token)),
    // GKE 0.4.0 to 12.1.0
    ("53b9fdf90fb7aa4568a29bd5eb902e2afbadc730a98baf0deaca99426bbee04e", KubectlWrapper(Token)),
    // GKE 1.0.0 to 1.0.1
    ("526a79fe38a3659ce673e43baa3783d4117fe4ce655dd1773eed87a2fc6b0047", KubectlWrapper(Token)),
    // GKE 12.2.0 to 44.2.0
    ("638f224a49fcbd8fc6faf836a90ec9edead6a428c3337fcda0d5fe162f44e5b5", KubectlWrapper(Token)),
    // GKE 0.4.0 to 5.0.0
    ("2e135a47f18c5a74e74a297a2f1ebe8dca417ace781020d3ddbf4ab5c9f1b37b", WaitForCluster { located: false }),
    // GKE 1.0.0 to 1.0.1
    ("def0e6b1111278f364e2b3d18f9d9518d24b2a0a0ef0d4a28c28bf9dad7d7fcd", WaitForCluster { located: false }),
    // GKE 5.1.0 to 5.1.1
    ("96ad32594b8686eebc40579dce7810917e1ea60ba9bebd167eb659bd02172ec2", WaitForCluster { located: false }),
    // GKE 5.1.0 to 5.1.1
    ("b5be9c0e8284784b4deaedcf80b9b3c4d852d11abc25437bfc85b2154ba7f8ff", WaitForCluster { located: false }),
    // GKE 6.0.0 to 6.2.0
    ("d1b93aeb61009fa125f700d9443b08927f7b4054425df756772fc8e3d1666fc4", WaitForCluster { located: false }),
    // GKE 7.0.0 to 9.3.0
    ("6202ca0d36a0a7d6215faca8b2aa13d372490e547fcc455d971a5c8c0107efbb", WaitForCluster { located: false }),
    // GKE 9.4.0 to 11.1.0
    ("c649fc169d74847f3a3291de677e909e8ade1114f1d15a1b7ac613e03e56514c", WaitForCluster { located: false }),
    // GKE 12.0.0
    ("37cc9108b87ca2afa00c827c36b414e71de830d8edbe81d23fed92dab152b129", WaitForCluster { located: false }),
    // GKE 12.1.0
    ("0c9c2f542bdf0f7f400911f8b67327c53cc798db288d71043646f6b1e74d6234", WaitForCluster { located: true }),
    // GKE 12.2.0 to 12.4.0
    ("e966d1c0e590a94721cdb8df77cfd5e6fe15b6a2a29420fa513fee53e983d435", WaitForCluster { located: true }),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fingerprint_is_the_sha256_of_the_text_with_lf() {
        let expected = "87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7";
        for saved in [&b"a\n"[..], b"a\r\n", b"\xef\xbb\xbfa\r\n"] {
            assert_eq!(fingerprint(saved), expected);
        }
        assert_eq!(identify(b"a\n"), None);
    }
}
