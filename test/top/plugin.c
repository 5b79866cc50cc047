/* Loaded by the workload after sampling has begun. */
void* in_plugin(void* unused) {
  for (volatile unsigned long i = 0;; i++) {
  }
  return unused;
}
