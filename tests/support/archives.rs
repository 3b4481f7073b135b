//! Archives of executable files, each given as a name and its contents.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};

/// Gzipped. Names go in unchecked. Contents of `-> TARGET` make a symlink, and `=> TARGET` a
/// hard link.
pub fn tar(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for &(name, mut contents) in entries {
        let mut header = Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        for (arrow, kind) in [("-> ", EntryType::Symlink), ("=> ", EntryType::Link)] {
            if let Some(target) = contents.strip_prefix(arrow) {
                header.set_entry_type(kind);
                header.set_link_name_literal(target).unwrap();
                contents = "";
            }
        }
        header.set_mode(0o755);
        header.set_size(contents.len() as u64);
        header.set_cksum();
        archive.append(&header, contents.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

pub fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
        archive.start_file(*name, options).unwrap();
        archive.write_all(contents.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
