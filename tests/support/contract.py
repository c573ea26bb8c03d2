"""Sets up the folder in which the executor contract runs."""

from driver import BUILD, SOURCE, run

CONTRACT = BUILD / "tests" / "contract" / "executor_contract"


def prepare(folder, compiler):
    """Two sides whose libraries have one name, and some data."""
    run(compiler, "-c", SOURCE / "tests/contract/subject.c", "-o", folder / "subject.o")
    for side, program in [("old", folder / "old/subject"), ("new", folder / "the new/subject's twin")]:
        library = program.parent / "lib/libside.so.1.2"
        library.parent.mkdir(parents=True)
        library.with_name("libside.so.1").symlink_to(library.name)
        run(compiler, "-shared", "-fPIC", "-Wl,-soname,libside.so.1", "-o", library, "-xc", "-",
            input=f'const char* side_name(void) {{ return "{side}"; }}')
        run(compiler, folder / "subject.o", library, f"-Wl,-rpath,{library.parent}", "-o", program)
    for name, content in [("work dir/it's here", b"near"), ("inputs/empty", b""),
                          ("inputs/deep/all bytes", bytes(range(256)) * 2)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
