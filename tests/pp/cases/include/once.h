#pragma once
once
#pragma GCC system_header
quiet
