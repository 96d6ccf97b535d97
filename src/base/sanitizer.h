/* Defines SBI_ADDRESS_SANITIZER in such a build. gcc and clang say so in different ways. */
#ifndef SBI_BASE_SANITIZER_H
#define SBI_BASE_SANITIZER_H

#if defined(__SANITIZE_ADDRESS__)
#define SBI_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SBI_ADDRESS_SANITIZER
#endif
#endif

#endif
