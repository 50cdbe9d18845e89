//! The binaries of built programs, in a folder that processes share. Nothing that goes wrong here costs more than time.
//!
//! A file holds a checksum, the length of its key, the key and the binary. Drivers crash on a damaged binary, and run
//! whatever a sound one holds, so a file counts only if it is whole, has the very key, and is the user's own.

use std::env;
use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Beyond this, the files that were used longest ago are removed.
const MAX_BYTES: u64 = 256 << 20;

pub(super) fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// The folder that an environment variable names, wherever the program goes later.
pub(super) fn folder_in(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}

fn user_cache_folder() -> Option<PathBuf> {
    if cfg!(target_os = "macos") {
        return Some(env::home_dir()?.join("Library/Caches"));
    }
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let chosen = chosen.filter(|folder| folder.is_absolute());
    chosen.or_else(|| Some(env::home_dir()?.join(".cache")))
}

fn check_private(metadata: &Metadata) -> io::Result<()> {
    let others_can_write = metadata.mode() & 0o022 != 0;
    if metadata.uid() != opencl_core::user_id() || others_can_write {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    Ok(())
}

fn encode(key: &[u8], binary: &[u8]) -> Vec<u8> {
    let body = [&(key.len() as u64).to_le_bytes(), key, binary].concat();
    [&hash(&body).to_le_bytes(), &body[..]].concat()
}

fn decode<'a>(contents: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    let (checksum, body) = contents.split_first_chunk()?;
    if u64::from_le_bytes(*checksum) != hash(body) {
        return None;
    }
    body.strip_prefix(&(key.len() as u64).to_le_bytes())?
        .strip_prefix(key)
}

pub(super) struct DiskCache {
    /// It holds nothing else, so it is inside the one that the user names.
    folder: PathBuf,
    max_bytes: u64,
}

impl DiskCache {
    /// `None` if the user has turned it off.
    pub fn from_environment() -> Option<Self> {
        const VARIABLE: &str = "OPENCL_ARRAYS_CACHE";
        if env::var_os(VARIABLE).is_some_and(|value| value.eq_ignore_ascii_case("off")) {
            return None;
        }
        let default = || Some(user_cache_folder()?.join("opencl_ruby_ffi"));
        Some(Self {
            folder: folder_in(VARIABLE).or_else(default)?.join("programs"),
            max_bytes: MAX_BYTES,
        })
    }

    fn path(&self, key: &[u8]) -> PathBuf {
        self.folder.join(format!("{:016x}.program", hash(key)))
    }

    pub fn load(&self, key: &[u8]) -> io::Result<Vec<u8>> {
        check_private(&fs::metadata(&self.folder)?)?;
        let mut file = File::open(self.path(key))?;
        check_private(&file.metadata()?)?;
        let mut contents = Vec::new();
        file.read_to_end(&mut contents)?;
        let binary = decode(&contents, key).ok_or(io::ErrorKind::InvalidData)?;
        // This keeps it from being removed. A folder that cannot be written is still of use.
        let _ = file.set_modified(SystemTime::now());
        Ok(binary.to_vec())
    }

    /// `binary` is called only if its result can be written, since some drivers take long over it.
    pub fn save(&self, key: &[u8], binary: impl FnOnce() -> Option<Vec<u8>>) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)?;
        check_private(&fs::metadata(&self.folder)?)?;
        // Other processes see the whole file or none.
        let path = self.path(key);
        let draft = path.with_extension(format!("{}.draft", std::process::id()));
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&draft)?;
        let write = || {
            let binary = binary().ok_or(io::ErrorKind::Unsupported)?;
            file.write_all(&encode(key, &binary))?;
            fs::rename(&draft, &path)
        };
        if let Err(error) = write() {
            fs::remove_file(&draft)?;
            return Err(error);
        }
        self.trim()
    }

    fn trim(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            // Another process may have just removed it.
            if is_ours(&path)
                && let Ok(metadata) = fs::metadata(&path)
            {
                files.push((metadata.modified()?, metadata.len(), path));
            }
        }
        files.sort_unstable();
        let mut total = 0;
        for (_, bytes, path) in files.iter().rev() {
            total += bytes;
            if total > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn is_ours(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "program" || extension == "draft")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        let contents = encode(b"key", b"binary");
        assert_eq!(decode(&contents, b"key"), Some(&b"binary"[..]));
        assert_eq!(decode(&contents, b"ke"), None);
        for at in 0..contents.len() {
            let mut changed = contents.clone();
            changed[at] ^= 1;
            assert_eq!(decode(&changed, b"key"), None);
            assert_eq!(decode(&contents[..at], b"key"), None);
        }
    }

    #[test]
    fn past_the_limit_the_file_that_was_used_longest_ago_goes() {
        let cache = DiskCache {
            folder: env::temp_dir().join(format!("opencl-arrays-{}", std::process::id())),
            max_bytes: 2500,
        };
        let save = |key: &[u8], age| {
            cache.save(key, || Some(vec![0; 1000])).unwrap();
            let time = SystemTime::now() - Duration::from_secs(age);
            let file = File::open(cache.path(key)).unwrap();
            file.set_modified(time).unwrap();
        };
        save(b"used again", 30);
        save(b"unused", 20);
        fs::write(cache.folder.join("notes.txt"), [0; 5000]).unwrap();
        cache.load(b"used again").unwrap();
        save(b"new", 0);
        assert!(cache.load(b"unused").is_err());
        assert!(cache.load(b"used again").is_ok());
        assert!(cache.load(b"new").is_ok());
        assert!(cache.folder.join("notes.txt").exists());
        fs::remove_dir_all(&cache.folder).unwrap();
    }
}
