//! A fix, written out as HCL.

/// Turns lines such as `node_config.image_type = "X"` into nested blocks. A line that ends in a
/// dot is an empty block, and comments pass through.
pub fn blocks(lines: &str) -> String {
    let mut text = String::new();
    let mut open: Vec<&str> = Vec::new();
    let mut write = |depth: usize, line: &str| text += &format!("{}{line}\n", "  ".repeat(depth));
    for line in lines.lines().chain([""]) {
        let name_end = line.find([' ', '#']).unwrap_or(line.len());
        let (path, rest) = line.split_at(line[..name_end].rfind('.').map_or(0, |dot| dot + 1));
        let path: Vec<&str> = path.split_terminator('.').collect();
        while !path.starts_with(&open) {
            open.pop();
            write(open.len(), "}");
        }
        for name in &path[open.len()..] {
            write(open.len(), &format!("{name} {{"));
            open.push(name);
        }
        if !rest.is_empty() {
            write(open.len(), rest);
        }
    }
    text.trim_end().to_owned()
}
