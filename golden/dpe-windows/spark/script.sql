-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id`,
  `Donor__c` as `Donor`,
  `Amount__c` as `Amount`,
  `Status__c` as `Status`,
  `Day__c` as `Day`
from `Gift__dll`;

create or replace temporary view `In_Order` as
select
  *,
  row_number() over ordered as `Place`,
  cast(lag(`Amount`) over ordered as decimal(24, 2)) as `Before`,
  cast(lead(`Amount`) over ordered as decimal(24, 2)) as `After`,
  first_value(`Id`) over whole as `Earliest`,
  last_value(`Id`) over whole as `Latest`
from `Gifts`
window ordered as (partition by `Donor` order by `Day` asc),
  whole as (partition by `Donor` order by `Day` asc rows between unbounded preceding and unbounded following);

create or replace temporary view `By_Size` as
select
  *,
  rank() over ordered as `Standing`,
  dense_rank() over ordered as `Dense_Standing`
from `In_Order`
window ordered as (order by `Amount` desc);

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `Place` as `Place__c`,
  `Before` as `Before__c`,
  `After` as `After__c`,
  `Earliest` as `Earliest__c`,
  `Latest` as `Latest__c`,
  `Standing` as `Standing__c`,
  `Dense_Standing` as `Dense_Standing__c`
from `By_Size`;
