//! Redirections, which change the shell's open files until they are undone.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};

use brush_core::openfiles::{self, OpenFile};
use brush_parser::ast::{
    self, IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect,
};

use super::interpreter::{Flow, Interpreter};

/// What every pipe holds with nobody reading.
const PIPE_FLOOR: usize = 512;

/// The files that redirections displaced.
pub type Saved = Vec<(i32, Option<OpenFile>)>;

impl Interpreter {
    pub fn redirected(
        &mut self,
        list: Option<&ast::RedirectList>,
        body: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let mut saved = Saved::new();
        let flow = match self.redirect(list.iter().flat_map(|list| &list.0), &mut saved) {
            Ok(true) => body(self),
            Ok(false) => self.judge(self.error_status()),
            Err(stop) => Err(stop),
        };
        self.restore(saved);
        flow
    }

    /// False, with the reason reported, if one of them cannot be made.
    pub fn redirect<'a>(
        &mut self,
        redirects: impl Iterator<Item = &'a IoRedirect>,
        saved: &mut Saved,
    ) -> Flow<bool> {
        for redirect in redirects {
            let (descriptor, opened) = self.open_redirect(redirect)?;
            match opened {
                Ok(file) => {
                    if let IoRedirect::OutputAndError(..) = redirect {
                        self.replace(2, file.clone(), saved);
                    }
                    self.replace(descriptor, file, saved);
                }
                Err(message) => return Ok(self.fail(1, message) == 0),
            }
        }
        Ok(true)
    }

    pub fn replace(&mut self, descriptor: i32, file: Option<OpenFile>, saved: &mut Saved) {
        let files = self.brush.open_files_mut();
        let displaced = match file {
            Some(file) => files.set_fd(descriptor, file),
            None => files.remove_fd(descriptor),
        };
        saved.push((descriptor, displaced));
    }

    pub fn restore(&mut self, saved: Saved) {
        for (descriptor, file) in saved.into_iter().rev() {
            self.replace(descriptor, file, &mut Saved::new());
        }
    }

    /// The descriptor, and what it becomes: `None` closes it.
    fn open_redirect(
        &mut self,
        redirect: &IoRedirect,
    ) -> Flow<(i32, Result<Option<OpenFile>, String>)> {
        Ok(match redirect {
            IoRedirect::File(descriptor, kind, target) => {
                let reads = matches!(kind, Kind::Read | Kind::ReadAndWrite | Kind::DuplicateInput);
                let opened = match target {
                    Target::Filename(word) => self.open_named(word, kind)?.map(Some),
                    Target::Fd(other) => self.duplicate(&other.to_string()),
                    Target::Duplicate(word) => {
                        let other = self.expand_text(&word.value)?;
                        self.duplicate(&other)
                    }
                    Target::ProcessSubstitution(kind, body) => {
                        Ok(Some(self.open_process(kind, body)?))
                    }
                };
                (descriptor.unwrap_or(i32::from(!reads)), opened)
            }
            IoRedirect::OutputAndError(word, append) => (
                1,
                self.open_named(word, if *append { &Kind::Append } else { &Kind::Write })?
                    .map(Some),
            ),
            IoRedirect::HereDocument(descriptor, here) => {
                let body = &here.doc.value;
                let text =
                    if here.requires_expansion { self.expand_heredoc(body)? } else { body.clone() };
                (descriptor.unwrap_or(0), Ok(Some(self.feed(text)?)))
            }
            IoRedirect::HereString(descriptor, word) => {
                let text = self.expand_text(&word.value)? + "\n";
                (descriptor.unwrap_or(0), Ok(Some(self.feed(text)?)))
            }
        })
    }

    fn duplicate(&self, other: &str) -> Result<Option<OpenFile>, String> {
        if other == "-" {
            return Ok(None);
        }
        let descriptor =
            other.parse().map_err(|_| format!("{other} is not a descriptor's number"))?;
        self.descriptor(descriptor).map(Some).map_err(|error| error.to_string())
    }

    fn open_named(&mut self, word: &ast::Word, kind: &Kind) -> Flow<Result<OpenFile, String>> {
        let name = self.expand_text(&self.with_forward_slashes(&word.value))?;
        let protected =
            self.brush.options().disallow_overwriting_regular_files_via_output_redirection;
        let mut options = File::options();
        match kind {
            Kind::Read | Kind::DuplicateInput => options.read(true),
            Kind::ReadAndWrite => options.read(true).write(true).create(true),
            Kind::Append => options.append(true).create(true),
            Kind::Write if protected && self.brush.absolute_path(&name).is_file() => {
                options.write(true).create_new(true)
            }
            Kind::Write | Kind::Clobber | Kind::DuplicateOutput => {
                options.write(true).create(true).truncate(true)
            }
        };
        Ok(self.open(&name, &options).map_err(|error| format!("cannot open {name}: {error}")))
    }

    /// Opens a file, or one of the `/dev` names, which Windows lacks and which mean this subshell's.
    pub fn open(&self, name: &str, options: &OpenOptions) -> io::Result<OpenFile> {
        match name {
            "/dev/null" => openfiles::null().map_err(io::Error::other),
            "/dev/stdin" => self.descriptor(0),
            "/dev/stdout" => self.descriptor(1),
            "/dev/stderr" => self.descriptor(2),
            _ => match name.strip_prefix("/dev/fd/").and_then(|number| number.parse().ok()) {
                Some(descriptor) => self.descriptor(descriptor),
                None => Ok(options.open(self.brush.absolute_path(name))?.into()),
            },
        }
    }

    pub fn descriptor(&self, descriptor: i32) -> io::Result<OpenFile> {
        let file = self.brush.open_files().try_fd(descriptor);
        file.ok_or_else(|| io::Error::other(format!("descriptor {descriptor} is not open")))?
            .try_clone()
    }

    /// A pipe that yields `text`. Not a temporary file: heredocs hold secrets.
    fn feed(&self, text: String) -> Flow<OpenFile> {
        let (reader, mut writer) = self.pipe()?;
        let fits = text.len() <= PIPE_FLOOR;
        // The reader is free to stop early.
        let mut write = move || drop(writer.write_all(text.as_bytes()));
        if fits {
            write();
        } else {
            std::thread::Builder::new().spawn(write).map_err(|error| self.fatal(error))?;
        }
        Ok(reader.into())
    }
}
