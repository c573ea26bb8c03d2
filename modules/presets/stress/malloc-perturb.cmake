# glibc fills memory when it is allocated and when it is freed, so that code which reads it too early or too
# late sees rubbish. Blocks in its per-thread cache would escape that.
tandem_stress_preset(malloc-perturb
                     ENVIRONMENT MALLOC_PERTURB_=<BYTE> GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
