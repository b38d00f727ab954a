// explosion.cpp: two short symbols that each stand for a name of hundreds of megabytes.
#include "mark.h"

template <typename A, typename B> struct pair;

template <int depth, typename T> struct Nest {
    using Inner = typename Nest<depth - 1, T>::Type;
    using Type = pair<Inner, Inner>;
};

template <typename T> struct Nest<0, T> {
    using Type = T;
};

template <typename T> OUTLINE void hot(T *)
{
    MARK(1);
}

int main()
{
    hot<Nest<25, int>::Type>(nullptr);
    hot<Nest<24, int>::Type>(nullptr);
}
