#ifdef __cplusplus
extern "C" {
#endif
int sum(const int *values, int count);
int pick(int which);
#ifdef __cplusplus
}
#endif
