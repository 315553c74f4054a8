/* Stands in for JBIG-KIT, which is under the GPL. libtiff then refuses that one compression. */

int jbg_dec_in(void) { return -1; }
const char* jbg_strerror(void) { return "the wheel has no JBIG decoder"; }

/* libtiff names these too. It ignores what the first three do, and then never comes to the rest. */
void jbg_dec_init(void) {}
void jbg_newlen(void) {}
void jbg_dec_free(void) {}
void jbg_dec_getimage(void) {}
void jbg_dec_getsize(void) {}
void jbg_enc_free(void) {}
void jbg_enc_init(void) {}
void jbg_enc_out(void) {}
